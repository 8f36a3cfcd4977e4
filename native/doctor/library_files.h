#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native/driver/host.h"
#include "translator/support/diagnostic.h"

namespace kernlift::driver {

/// Every copy of libOpenCL, and every vendor's OpenCL driver, in the places where systems keep libraries.
/// Each is given once, by its real path. Loads nothing, but reads thousands of names.
std::vector<std::string> FindOpenClLibraries(const Host& host);

/// A finding where the file's header shows another word size or processor than this process has.
std::optional<Diagnostic> CheckArchitecture(const std::string& file);

}  // namespace kernlift::driver
