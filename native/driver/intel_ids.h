#pragma once

#include <string>
#include <string_view>

#include "translator/support/format.h"

namespace kernlift::driver {

/// Makes the kernel, which is the last function of generated source, read each of its ids once, at its start.
/// The lines keep their numbers.
///
/// Where a kernel starts with a test such as `get_global_id(0) == 9`, Intel's CPU compiler finds every other
/// call for that id, and moves the code that uses it to the start too: stores leave their branches, and come
/// before their addresses.
inline std::string ReadIdsAtStart(const std::string& source) {
  constexpr std::string_view kOpening = ") {";
  const size_t opening = source.find(kOpening, source.rfind("kernel void "));
  if (opening == std::string::npos) return source;
  std::string start = source.substr(0, opening + kOpening.size());
  std::string body = source.substr(start.size());
  for (const std::string_view kind : {"global", "local"}) {
    for (const int dimension : {0, 1, 2}) {
      const std::string call = Format("get_{}_id({})", kind, dimension);
      const std::string name = Format("kl_start_{}_id{}", kind, dimension);
      size_t at = body.find(call);
      if (at != std::string::npos) start += Format(" const size_t {} = {};", name, call);
      for (; at != std::string::npos; at = body.find(call, at)) body.replace(at, call.size(), name);
    }
  }
  return start + body;
}

}  // namespace kernlift::driver
