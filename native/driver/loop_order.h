#pragma once

#include <string>
#include <string_view>

namespace kernlift::driver {

/// The text to build for generated source, which has no `do` loop. Its lines keep their numbers.
///
/// Intel's CPU compiler vectorises a loop that sums floats, though no option allows it to change their order.
/// Its vectors across work items are left alone.
inline std::string KeepLoopOrder(std::string_view platform_name, bool is_cpu, const std::string& source) {
  if (!is_cpu || !platform_name.starts_with("Intel")) return source;
  return "#define while _Pragma(\"clang loop vectorize(disable)\") while\n"
         "#define for _Pragma(\"clang loop vectorize(disable)\") for\n"
         "#line 1\n" +
         source;
}

}  // namespace kernlift::driver
