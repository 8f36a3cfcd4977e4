#include "native/runtime/private_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace kernlift::runtime {

std::string WritePrivateFile(const std::string& prefix, std::string_view suffix, std::string_view contents) {
  std::string path = prefix + "XXXXXX" + std::string(suffix);
  const int file = mkstemps(path.data(), static_cast<int>(suffix.size()));
  if (file < 0) return "";
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) break;
    contents.remove_prefix(static_cast<size_t>(written));
  }
  if (close(file) == 0 && contents.empty()) return path;
  unlink(path.c_str());
  return "";
}

}  // namespace kernlift::runtime
