#include "native/driver/dispatch.h"

#include <CL/cl_icd.h>

#include "native/driver/entry_points.h"
#include "native/driver/errors.h"

namespace kernlift::driver {
namespace {

cl_icd_dispatch exported{};
bool through_objects = false;

const cl_icd_dispatch* TableOf(const void* object) {
  return object != nullptr ? *static_cast<const cl_icd_dispatch* const*>(object) : nullptr;
}

/// One entry point, which fails with CL_INVALID_OPERATION where the driver lacks it.
template <auto kSlot, typename Result>
struct Entry {
  template <typename... Arguments>
  static Result Call(Arguments... arguments) {
    const cl_icd_dispatch* table = through_objects ? TableOf(ReceiverOf(arguments...)) : &exported;
    if (table == nullptr || table->*kSlot == nullptr)
      return Failure<Result>(CL_INVALID_OPERATION, arguments...);
    try {
      return (table->*kSlot)(arguments...);
    } catch (...) {
      return Failure<Result>(kDriverThrew, arguments...);
    }
  }
};

}  // namespace

void DispatchThrough(const SharedLibrary& library) {
#define KL_LOOK_UP(result, name, parameters, arguments) \
  exported.name = reinterpret_cast<decltype(exported.name)>(library.Find(#name));
  KL_OPENCL_ENTRY_POINTS(KL_LOOK_UP)
  through_objects = false;
}

void DispatchThroughObjects() { through_objects = true; }

std::string DriverFileOf(cl_platform_id platform) {
  return os::FileContaining(reinterpret_cast<const void*>(TableOf(platform)->clGetPlatformInfo));
}

}  // namespace kernlift::driver

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and bracketed lists.
#define KL_DEFINE(result, name, parameters, arguments)                              \
  result CL_API_CALL name parameters {                                              \
    return kernlift::driver::Entry<&cl_icd_dispatch::name, result>::Call arguments; \
  }
// NOLINTEND(bugprone-macro-parentheses)
KL_OPENCL_ENTRY_POINTS(KL_DEFINE)

// We use root devices alone, which are not counted. Drivers older than OpenCL 1.2 lack these two calls.
cl_int CL_API_CALL clRetainDevice(cl_device_id /*device*/) { return CL_SUCCESS; }
cl_int CL_API_CALL clReleaseDevice(cl_device_id /*device*/) { return CL_SUCCESS; }

// CLHPP refers to these for its default platform and context. There is none: discovery lists the platforms.
cl_int CL_API_CALL clGetPlatformIDs(cl_uint /*num_entries*/, cl_platform_id* /*platforms*/,
                                    cl_uint* /*num_platforms*/) {
  return CL_INVALID_OPERATION;
}

cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties* /*properties*/,
                                               cl_device_type /*device_type*/, ContextCallback /*pfn_notify*/,
                                               void* /*user_data*/, cl_int* errcode_ret) {
  if (errcode_ret != nullptr) *errcode_ret = CL_INVALID_OPERATION;
  return nullptr;
}
