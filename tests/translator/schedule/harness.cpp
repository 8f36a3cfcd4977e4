#include "tests/translator/schedule/harness.h"

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <gmock/gmock.h>

#include <CL/opencl.hpp>
#include <cstring>
#include <random>
#include <stdexcept>

#include "translator/ir/bits.h"
#include "translator/ir/validator.h"
#include "translator/schedule/apply.h"
#include "translator/schedule/planner.h"
#include "translator/support/format.h"

namespace kernlift::testing {
namespace {

template <typename T>
T OrThrow(Result<T> result) {
  if (!result) throw std::runtime_error(ToString(result.errors().front()));
  return std::move(*result);
}

std::vector<uint8_t> Arbitrary(Primitive element, int64_t length, std::mt19937& random) {
  const size_t size = SizeOf(element);
  std::vector<uint8_t> bytes(std::max<int64_t>(length, 1) * size);
  for (size_t offset = 0; offset < bytes.size(); offset += size) {
    int64_t bits = static_cast<int64_t>(random() % 2001) - 1000;
    if (element == Primitive::kFloat) bits = ir::BitsOf(static_cast<float>(bits) / 777);
    if (element == Primitive::kDouble) bits = ir::BitsOf(static_cast<double>(bits) / 777);
    std::memcpy(&bytes[offset], &bits, size);
  }
  return bytes;
}

cl::Kernel Build(const cl::Context& context, const Source& source) {
  const cl::Program program(context, source.text);
  try {
    program.build(source.build_options.c_str());
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(error.getBuildLog().at(0).second + source.text);
  }
  return {program, source.entry.c_str()};
}

}  // namespace

DeviceLimits Cpu() {
  return {.is_cpu = true, .has_dedicated_local_memory = false, .compute_units = 2, .vector_bytes = 32};
}

DeviceLimits Gpu(uint32_t compute_units) {
  return {.compute_units = compute_units, .max_buffer_bytes = uint64_t{16} << 30};
}

LaunchPlan Trial::Plan(const DeviceLimits& device, const Options& options) const {
  return OrThrow(program_.Plan(facts, device, options));
}

std::string Trial::Explain(const DeviceLimits& device, const Options& options) const {
  return OrThrow(program_.Explain(facts, device, options));
}

Effects Trial::Run(const DeviceLimits& device, const Options& options) const {
  const LaunchPlan plan = Plan(device, options);
  const schedule::Subject subject(module_);
  const auto errors = ir::Validate(schedule::Apply(subject.ModuleFor(*plan.variant), *plan.variant));
  if (!errors.empty()) throw std::logic_error(errors.front());
  const Source source = OrThrow(program_.Generate(plan, device, options));

  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const cl::CommandQueue queue(context);
  cl::Kernel kernel = Build(context, source);
  std::mt19937 random(static_cast<uint32_t>(facts.global[0]));
  std::vector<std::vector<uint8_t>> data;
  std::vector<cl::Buffer> buffers;
  for (const ir::MemoryId id : IdRange<ir::MemoryId>(facts.buffer_lengths.size())) {
    data.push_back(Arbitrary(module_.memories[id].element, facts.buffer_lengths[Index(id)], random));
    if (const auto given = ints.find(id); given != ints.end()) {
      KL_INVARIANT(given->second.size() * sizeof(int32_t) == data.back().size());
      std::memcpy(data.back().data(), given->second.data(), data.back().size());
    }
    buffers.emplace_back(context, CL_MEM_COPY_HOST_PTR, data.back().size(), data.back().data());
  }
  FaultRecord record{};
  const cl::Buffer fault(context, CL_MEM_COPY_HOST_PTR, sizeof record, &record);
  const cl::Buffer no_fault(context, CL_MEM_COPY_HOST_PTR, sizeof record, &record);
  for (int32_t pass = 0; pass < facts.passes; ++pass) {
    cl_uint position = 0;
    for (const auto& [kind, index] : source.parameters) {
      switch (kind) {
        case Parameter::Kind::kBuffer: kernel.setArg(position++, buffers.at(index)); break;
        case Parameter::Kind::kScalar:
          kernel.setArg(position++, static_cast<int32_t>(facts.scalars.at(index)));
          break;
        case Parameter::Kind::kWord: kernel.setArg(position++, plan.words.at(index)); break;
        case Parameter::Kind::kPass: kernel.setArg(position++, pass); break;
        case Parameter::Kind::kFault: kernel.setArg(position++, fault); break;
        case Parameter::Kind::kEarlierFault: kernel.setArg(position++, no_fault); break;
        case Parameter::Kind::kScalars: KL_UNREACHABLE();
      }
    }
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, {plan.global[0], plan.global[1], plan.global[2]},
                               {plan.local[0], plan.local[1], plan.local[2]});
  }
  queue.enqueueReadBuffer(fault, CL_TRUE, 0, sizeof record, &record);
  for (size_t i = 0; i < data.size(); ++i)
    queue.enqueueReadBuffer(buffers[i], CL_TRUE, 0, data[i].size(), data[i].data());
  if (record.site == 0) return {data, ""};
  const Fault found = program_.Describe(record);
  return {data, Format("line {} of item {}, {}, {}", found.stack.at(0).line, found.item[0], found.item[1],
                       found.item[2])};
}

void ExpectSame(const Trial& trial, const std::vector<DeviceLimits>& devices, const std::string& optimisation,
                const std::string& fault) {
  const Effects expected = trial.Run(Cpu(), Options().Plain());
  ASSERT_EQ(expected.fault, fault);
  for (const DeviceLimits& device : devices) {
    const std::string text = trial.Explain(device);
    ASSERT_THAT(text, ::testing::HasSubstr(optimisation + ": applied"));
    const Effects actual = trial.Run(device, {});
    EXPECT_EQ(actual.fault, fault);
    EXPECT_TRUE(actual.buffers == expected.buffers) << text;
  }
}

}  // namespace kernlift::testing
