#include "tests/translator/schedule/rig.h"

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <algorithm>
#include <cstring>
#include <random>
#include <stdexcept>

#include "native/driver/intel_vectoriser.h"
#include "translator/ir/bits.h"
#include "translator/schedule/planner.h"
#include "translator/support/format.h"

namespace kernlift::testing {

struct Session {
  static cl::Device FindDevice() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl_device_type type :
         {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
      for (const cl::Platform& platform : platforms) {
        cl_device_id id = nullptr;
        if (clGetDeviceIDs(platform(), type, 1, &id, nullptr) == CL_SUCCESS) return cl::Device(id);
      }
    }
    throw std::runtime_error("there is no OpenCL device");
  }

  cl::Kernel& KernelOf(const Source& source) {
    if (const auto known = kernels.find(source.text); known != kernels.end()) return known->second;
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    const cl::Program program(
        context, driver::RestrainIntelVectoriser(platform.getInfo<CL_PLATFORM_NAME>(),
                                                 Rig::Limits().architecture.is_host, source.text));
    // Plans for NVIDIA's GPUs run on other devices too.
    std::string options = source.build_options;
    if (!Rig::Limits().has_ampere_ptx) options = options.substr(0, options.find(" -cl-nv-"));
    try {
      program.build(options.c_str());
    } catch (const cl::BuildError& error) {
      throw std::runtime_error(error.getBuildLog().at(0).second + source.text);
    }
    return kernels[source.text] = cl::Kernel(program, source.entry.c_str());
  }

  cl::Device device = FindDevice();
  cl::Context context{device};
  cl::CommandQueue queue{context, device, CL_QUEUE_PROFILING_ENABLE};
  std::map<std::string, cl::Kernel> kernels;
};

namespace {

// It is never destroyed, since a driver may have shut down by then.
Session& TheSession() {
  static auto* const session = new Session();
  return *session;
}

std::vector<uint8_t> Arbitrary(Primitive element, int64_t length, std::mt19937& random) {
  constexpr size_t kPeriod = 100003;
  const size_t size = SizeOf(element);
  std::vector<uint8_t> bytes(std::max<int64_t>(length, 1) * size);
  const size_t period = std::min(bytes.size(), kPeriod * size);
  for (size_t offset = 0; offset < period; offset += size) {
    int64_t bits = static_cast<int64_t>(random() % 2001) - 1000;
    if (element == Primitive::kFloat) bits = ir::BitsOf(static_cast<float>(bits) / 777);
    if (element == Primitive::kDouble) bits = ir::BitsOf(static_cast<double>(bits) / 777);
    std::memcpy(&bytes[offset], &bits, size);
  }
  for (size_t offset = period; offset < bytes.size(); offset += period)
    std::memcpy(&bytes[offset], bytes.data(), std::min(period, bytes.size() - offset));
  return bytes;
}

}  // namespace

struct Rig::State {
  struct Stage {
    const LaunchPlan& plan;
    std::vector<Parameter> parameters;
    cl::Kernel& kernel;
    std::vector<cl::Buffer> buffers;
  };

  void AddStages(const LaunchPlan& plan, std::vector<cl::Buffer> given, const Sources& source_of,
                 std::vector<Stage>& stages) {
    for (const Producer& producer : plan.producers) {
      for (const uint64_t bytes : producer.output_bytes)
        given.emplace_back(session.context, CL_MEM_READ_WRITE, bytes);
      AddStages(producer.plan, given, source_of, stages);
    }
    const Source source = source_of(plan);
    stages.push_back({plan, source.parameters, session.KernelOf(source), std::move(given)});
  }

  cl::Event Enqueue(const Stage& stage, int32_t pass) const {
    const LaunchPlan& plan = stage.plan;
    cl_uint position = 0;
    const auto set = [&](const auto& value) { stage.kernel.setArg(position++, value); };
    for (const auto& [kind, index, is_written] : stage.parameters) {
      switch (kind) {
        case Parameter::Kind::kBuffer: set(stage.buffers.at(index)); break;
        case Parameter::Kind::kScalar: set(static_cast<int32_t>(facts.scalars.at(index))); break;
        case Parameter::Kind::kWord: set(plan.words.at(index)); break;
        case Parameter::Kind::kPass: set(pass); break;
        case Parameter::Kind::kFault: set(fault); break;
        case Parameter::Kind::kEarlierFault: set(no_fault); break;
        case Parameter::Kind::kScalars: KL_UNREACHABLE();
      }
    }
    cl::Event event;
    session.queue.enqueueNDRangeKernel(stage.kernel, cl::NullRange,
                                       {plan.global[0], plan.global[1], plan.global[2]},
                                       {plan.local[0], plan.local[1], plan.local[2]}, nullptr, &event);
    return event;
  }

  bool IsWritten(size_t buffer) const {
    return program.survey()->is_written[static_cast<ir::MemoryId>(buffer)];
  }

  const Program& program;
  const LaunchFacts& facts;
  Session& session = TheSession();
  std::vector<std::vector<uint8_t>> data;
  std::vector<cl::Buffer> buffers;
  FaultRecord empty{};
  cl::Buffer fault{session.context, CL_MEM_COPY_HOST_PTR, sizeof empty, &empty};
  cl::Buffer no_fault{session.context, CL_MEM_COPY_HOST_PTR, sizeof empty, &empty};
};

Rig::Rig(const Program& program, const LaunchFacts& facts, const Ints& ints)
    : state_(std::make_unique<State>(program, facts)) {
  std::mt19937 random(static_cast<uint32_t>(facts.global[0]));
  for (const ir::MemoryId id : IdRange<ir::MemoryId>(facts.buffer_lengths.size())) {
    std::vector<uint8_t>& bytes = state_->data.emplace_back(
        Arbitrary(program.survey()->module.memories[id].element, facts.buffer_lengths[Index(id)], random));
    if (const auto given = ints.find(id); given != ints.end()) {
      const size_t size = SizeOf(program.survey()->module.memories[id].element);
      KL_INVARIANT(size <= sizeof(int32_t) && given->second.size() * size == bytes.size());
      for (size_t i = 0; i < given->second.size(); ++i)
        std::memcpy(&bytes[i * size], &given->second[i], size);
    }
    state_->buffers.emplace_back(state_->session.context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
  }
}

Rig::~Rig() = default;

Target Rig::Limits() {
  const cl::Device& device = TheSession().device;
  Target target = device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU ? Target::Cpu() : Target();
  target.has_exact_divide_sqrt =
      (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  target.has_dedicated_local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_TYPE>() == CL_LOCAL;
  target.has_ampere_ptx =
      device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_device_attribute_query") != std::string::npos &&
      device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() >= 8;
  target.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  target.vector_bytes = 4 * device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
  target.local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  target.max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  return target;
}

void Rig::Build(const Source& source) { TheSession().KernelOf(source); }

double Rig::Launch(const LaunchPlan& plan, const Sources& source_of) {
  const LaunchFacts& facts = state_->facts;
  std::vector<State::Stage> stages;
  state_->AddStages(plan, state_->buffers, source_of, stages);
  std::vector<cl::Event> events;
  for (int32_t pass = 0; pass < facts.passes; ++pass) {
    for (const State::Stage& stage : stages) events.push_back(state_->Enqueue(stage, pass));
  }
  state_->session.queue.finish();
  const cl_ulong nanoseconds = events.back().getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                               events.front().getProfilingInfo<CL_PROFILING_COMMAND_START>();
  return static_cast<double>(nanoseconds) / 1000 / facts.passes;
}

Effects Rig::Read() const {
  const cl::CommandQueue& queue = state_->session.queue;
  Effects effects;
  for (size_t i = 0; i < state_->data.size(); ++i) {
    std::vector<uint8_t>& bytes =
        effects.buffers.emplace_back(state_->IsWritten(i) ? state_->data[i].size() : 0);
    if (!bytes.empty()) queue.enqueueReadBuffer(state_->buffers[i], CL_TRUE, 0, bytes.size(), bytes.data());
  }
  FaultRecord record{};
  queue.enqueueReadBuffer(state_->fault, CL_TRUE, 0, sizeof record, &record);
  if (record.site == 0) return effects;
  const Fault found = state_->program.Describe(record);
  effects.fault = Format("line {} of item {}, {}, {}", found.stack.at(0).line, found.item[0], found.item[1],
                         found.item[2]);
  return effects;
}

void Rig::Reset() {
  for (size_t i = 0; i < state_->data.size(); ++i) {
    const std::vector<uint8_t>& bytes = state_->data[i];
    if (state_->IsWritten(i))
      state_->session.queue.enqueueWriteBuffer(state_->buffers[i], CL_TRUE, 0, bytes.size(), bytes.data());
  }
}

}  // namespace kernlift::testing
