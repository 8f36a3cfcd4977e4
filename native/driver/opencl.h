#pragma once

// The one way to OpenCL-CLHPP: version 1.2, with a failed call thrown as `cl::Error`.
//
// Nothing links to OpenCL. dispatch.cpp defines the entry points, which work on every object that comes from
// `DiscoverDevices`. One that is missing there is a link error, cured by a line in entry_points.h.
#include <string>

#include "native/driver/errors.h"    // IWYU pragma: export
#include "native/driver/opencl_c.h"  // IWYU pragma: export

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>  // IWYU pragma: export

namespace kernlift::driver {

/// `clCreateBuffer returned CL_INVALID_BUFFER_SIZE (-61)`.
inline std::string Describe(const cl::Error& error) { return DescribeFailure(error.what(), error.err()); }

/// Throws `cl::Error` for a call of the C API that failed.
inline void RequireSuccess(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

}  // namespace kernlift::driver
