#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace kernlift {

std::string FormatArguments(fmt::string_view pattern, fmt::format_args arguments);

/// `fmt::format`, compiled once rather than in every file that calls it.
template <typename... Arguments>
std::string Format(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return FormatArguments(static_cast<fmt::string_view>(pattern), fmt::make_format_args(arguments...));
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace kernlift
