#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/types/launch.h"

namespace kernlift::runtime {

struct MappedLog {
  /// The whole log. After each line that points into the source comes the Java line behind that place.
  std::string text;
  /// The line of the log that states the first error; empty where none does.
  std::string first_error;
  /// The Java behind that error, if any.
  std::vector<Frame> path;
};

/// Understands `file:12:5:`, as compilers built on Clang write it, and `line 12:`.
MappedLog MapLog(std::string_view log, const Source& source);

/// Writes the source to a new file in the temporary folder that only this user can read. Gives its path, or
/// nothing if it cannot be written.
std::string SaveSource(const Source& source);

}  // namespace kernlift::runtime
