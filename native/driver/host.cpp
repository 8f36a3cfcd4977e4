#include "native/driver/host.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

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
  std::FILE* stream = fs::is_regular_file(file, error) ? std::fopen(file.c_str(), "rb") : nullptr;
  if (stream == nullptr) return std::nullopt;
  std::array<char, 4096> bytes{};
  const size_t count = std::fread(bytes.data(), 1, bytes.size(), stream);
  static_cast<void>(std::fclose(stream));
  return std::string(bytes.data(), count);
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

std::optional<std::string> DenyingGroup(const std::string& path) {
  struct stat status {};
  if (access(path.c_str(), R_OK | W_OK) == 0 || stat(path.c_str(), &status) != 0) return std::nullopt;
  group entry{};
  group* found = nullptr;
  std::array<char, 4096> buffer{};
  getgrgid_r(status.st_gid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::string(found->gr_name) : std::to_string(status.st_gid);
}

std::vector<std::string> SplitPaths(const std::string& list) {
  std::vector<std::string> parts;
  for (size_t start = 0; start < list.size();) {
    const size_t end = std::min(list.find(':', start), list.size());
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
