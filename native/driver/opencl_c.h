#pragma once

// OpenCL's C API at the version that we use. Most code wants opencl.h instead.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>      // IWYU pragma: export
#include <CL/cl_ext.h>  // IWYU pragma: export
