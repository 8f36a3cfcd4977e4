#pragma once

#include <string>
#include <string_view>

namespace kernlift::driver {

/// The status of a call out of which the driver let a C++ exception. No OpenCL error has this number.
inline constexpr int kDriverThrew = -30000;

/// `CL_OUT_OF_RESOURCES`, or `an unknown error` for a vendor's own number.
std::string_view ErrorName(int status);

/// `clCreateBuffer returned CL_INVALID_BUFFER_SIZE (-61)`.
std::string DescribeFailure(std::string_view call, int status);

}  // namespace kernlift::driver
