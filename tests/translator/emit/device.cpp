#include "tests/translator/emit/device.h"

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <stdexcept>

#include "translator/emit/emit.h"

namespace kernlift::testing {

struct BuiltKernel::State {
  cl::Context context{CL_DEVICE_TYPE_ALL};
  cl::CommandQueue queue{context};
  cl::Kernel kernel;
  IdVector<ir::ScalarId, ir::Scalar> scalars;
};

BuiltKernel::BuiltKernel(const ir::Module& module, Target limits, const Options& options)
    : state_(std::make_unique<State>()) {
  const cl::Device device = state_->context.getInfo<CL_CONTEXT_DEVICES>().at(0);
  limits.has_exact_divide_sqrt &=
      (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  source_ = *emit::Emit(module, limits, options);
  cl::Program program(state_->context, source_.text);
  try {
    program.build(source_.build_options.c_str());
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(error.getBuildLog().at(0).second);
  }
  state_->kernel = cl::Kernel(program, source_.entry.c_str());
  state_->scalars = module.scalars;
}

BuiltKernel::~BuiltKernel() = default;

FaultRecord BuiltKernel::Run(Launch& launch) {
  FaultRecord record{};
  struct Shared {
    cl::Buffer buffer;
    void* host;
    size_t bytes;
  };
  std::vector<Shared> shared;
  cl_uint position = 0;
  const auto share = [&](void* host, size_t bytes) {
    shared.push_back({cl::Buffer(state_->context, CL_MEM_COPY_HOST_PTR, bytes, host), host, bytes});
    state_->kernel.setArg(position++, shared.back().buffer);
  };
  for (const auto& [kind, index, is_written] : source_.parameters) {
    if (kind == Parameter::Kind::kBuffer) {
      share(launch.buffers.at(index).data(), launch.buffers.at(index).size());
    } else if (kind == Parameter::Kind::kScalars) {
      share(launch.scalars.data(), launch.scalars.size() * sizeof(uint64_t));
    } else if (kind == Parameter::Kind::kFault) {
      share(&record, sizeof record);
    } else {
      KL_INVARIANT(kind == Parameter::Kind::kScalar);
      const size_t bytes = std::max(SizeOf(state_->scalars[ir::ScalarId{index}].type), sizeof(int32_t));
      state_->kernel.setArg(position++, bytes, &launch.scalars.at(index));
    }
  }
  state_->queue.enqueueNDRangeKernel(state_->kernel, cl::NullRange, launch.items, launch.group);
  for (const auto& [buffer, host, bytes] : shared)
    state_->queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, host);
  return record;
}

}  // namespace kernlift::testing
