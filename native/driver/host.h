#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kernlift::driver {

/// The machine's files, read and never changed. Every fixed place (/sys, /dev, /etc, /usr/lib) is reached
/// through `Path`, so that a fixture tree can stand for the machine.
class Host {
 public:
  /// An empty root is the real machine.
  explicit Host(std::string root) : root_(std::move(root)) {}

  std::string Path(std::string_view absolute) const { return root_ + std::string(absolute); }

 private:
  std::string root_;
};

/// The paths in a folder, sorted; none where it cannot be read.
std::vector<std::string> ListFolder(const std::string& folder);
/// The first few kilobytes of a regular file.
std::optional<std::string> ReadStart(const std::string& file);
bool Exists(const std::string& path);
bool IsFolder(const std::string& path);
std::string FileName(const std::string& path);
std::string FolderOf(const std::string& path);
/// With every link followed; the path itself where it does not exist.
std::string RealPath(const std::string& path);
/// The last name in a symbolic link's target; empty for anything else.
std::string LinkTarget(const std::string& path);
/// The parts of a list such as LD_LIBRARY_PATH.
std::vector<std::string> SplitPaths(const std::string& list);
/// The text as one word of a shell command.
std::string ShellWord(const std::string& text);

}  // namespace kernlift::driver
