#pragma once

#include <string>
#include <string_view>

namespace kernlift::driver {

/// Without the white space and NULs that drivers and files leave at either end.
std::string Trim(std::string_view text);
/// ASCII letters in lower case, whatever the locale.
std::string Lower(std::string_view text);
inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace kernlift::driver
