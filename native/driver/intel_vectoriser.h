#pragma once

#include <string>
#include <string_view>

#include "native/driver/intel_ids.h"

namespace kernlift::driver {

/// Whether generated source has a line such as `long counts[7];`. Any other line that ends so assigns, or
/// returns; a `local` array has an attribute after its length.
inline bool DeclaresPrivateArray(std::string_view source) {
  for (size_t end = source.find("];"); end != std::string_view::npos; end = source.find("];", end + 1)) {
    const size_t begin = source.rfind('\n', end) + 1;
    const std::string_view line = source.substr(begin, end - begin);
    if (line.find('=') == std::string_view::npos && line.find("return ") == std::string_view::npos)
      return true;
  }
  return false;
}

/// The text to build for generated source, which has no `do` loop. Its lines keep their numbers.
///
/// Intel's CPU compiler is kept from two things that it gets wrong: vectorising a loop, which reorders a sum
/// of floats, and vectorising across work items that index private arrays. It also needs `ReadIdsAtStart`.
/// Other drivers get `source` as it is.
inline std::string RestrainIntelVectoriser(std::string_view platform_name, bool is_cpu,
                                           const std::string& source) {
  if (!is_cpu || !platform_name.starts_with("Intel")) return source;
  std::string text =
      "#define while _Pragma(\"clang loop vectorize(disable)\") while\n"
      "#define for _Pragma(\"clang loop vectorize(disable)\") for\n";
  if (DeclaresPrivateArray(source)) text += "#define kernel kernel __attribute__((intel_vec_len_hint(1)))\n";
  return text + "#line 1\n" + ReadIdsAtStart(source);
}

}  // namespace kernlift::driver
