#pragma once

#include <string>
#include <string_view>

namespace kernlift::runtime {

/// Creates a file that only this user can read, named `prefix`, six random characters and `suffix`. Gives its
/// path, or nothing, leaving no file, if it cannot be written in full.
std::string WritePrivateFile(const std::string& prefix, std::string_view suffix, std::string_view contents);

}  // namespace kernlift::runtime
