#pragma once

#include <string>
#include <string_view>

namespace kernlift::driver {

/// `CL_OUT_OF_RESOURCES`, or `an unknown error` for a vendor's own number.
std::string_view ErrorName(int status);

/// `clCreateBuffer returned CL_INVALID_BUFFER_SIZE (-61)`.
std::string DescribeFailure(std::string_view call, int status);

}  // namespace kernlift::driver
