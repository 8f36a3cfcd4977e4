#include "native/driver/host.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "native/os/os.h"

namespace kernlift::driver {

namespace fs = std::filesystem;

std::vector<std::string> ListFolder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    paths.push_back(entry->path().string());
  }
  std::ranges::sort(paths);
  return paths;
}

std::optional<std::string> ReadStart(const std::string& file) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return std::nullopt;
  std::ifstream stream(fs::path(file), std::ios::binary);
  if (!stream) return std::nullopt;
  std::array<char, 4096> bytes{};
  stream.read(bytes.data(), bytes.size());
  return std::string(bytes.data(), stream.gcount());
}

bool Exists(const std::string& path) {
  std::error_code error;
  return fs::exists(path, error);
}

bool IsFolder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::string FileName(const std::string& path) { return fs::path(path).filename().string(); }

std::string FolderOf(const std::string& path) { return fs::path(path).parent_path().string(); }

std::string RealPath(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.string();
}

std::string LinkTarget(const std::string& path) {
  std::error_code error;
  return fs::read_symlink(path, error).filename().string();
}

std::vector<std::string> SplitPaths(const std::string& list) {
  constexpr char kSeparator = os::kSystem == os::System::kWindows ? ';' : ':';
  std::vector<std::string> parts;
  for (size_t start = 0; start < list.size();) {
    const size_t end = std::min(list.find(kSeparator, start), list.size());
    if (end > start) parts.push_back(list.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string ShellWord(const std::string& text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace kernlift::driver
