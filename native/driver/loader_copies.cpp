#include "native/driver/loader_copies.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "native/driver/icd_files.h"
#include "native/driver/text.h"
#include "native/os/imports.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

constexpr std::array kSystemFolders{"/lib64", "/usr/lib64", "/lib", "/usr/lib"};
/// Files of ld.so.conf that include each other must not lead on for ever.
constexpr int kMaxIncludeDepth = 4;

/// The lines of a configuration file, without comments.
std::vector<std::string> LinesOf(const std::string& file) {
  std::vector<std::string> lines;
  std::istringstream text(ReadStart(file).value_or(""));
  for (std::string line; std::getline(text, line);) lines.push_back(Trim(line.substr(0, line.find('#'))));
  return lines;
}

/// The files that match a path with at most one `*`, which is in its last name.
std::vector<std::string> FilesMatching(const std::string& pattern) {
  const size_t star = pattern.find('*');
  if (star == std::string::npos) return {pattern};
  std::vector<std::string> files = ListFolder(FolderOf(pattern));
  std::erase_if(files, [&](const std::string& file) {
    return !file.starts_with(pattern.substr(0, star)) || !file.ends_with(pattern.substr(star + 1));
  });
  return files;
}

class CopySearch {
 public:
  explicit CopySearch(const Host& host) : host_(host) {}

  std::vector<LoaderCopy> Run() {
    AddPreloaded(os::Environment("LD_PRELOAD"), "LD_PRELOAD");
    const std::string preload_file = host_.Path("/etc/ld.so.preload");
    AddPreloaded(Join(LinesOf(preload_file), " "), preload_file);
    AddRpath();
    for (const std::string& folder : SplitPaths(os::Environment("LD_LIBRARY_PATH"))) {
      Add(CopyIn(folder), Format("LD_LIBRARY_PATH has {}", folder),
          Format("Take {} out of LD_LIBRARY_PATH", folder));
    }
    AddConfigured(host_.Path("/etc/ld.so.conf"), 0);
    for (const char* folder : kSystemFolders) {
      const std::string file = CopyIn(host_.Path(folder));
      Add(file, Format("{} is one of the system's library folders", FolderOf(file)), MoveAside(file));
    }
    return std::move(copies_);
  }

 private:
  static std::string CopyIn(const std::string& folder) { return folder + "/libOpenCL.so.1"; }
  static std::string MoveAside(const std::string& file) { return Format("Move {} to another folder", file); }

  void Add(const std::string& file, std::string reason, std::string removal) {
    const auto is_same = [&](const LoaderCopy& copy) { return RealPath(copy.file) == RealPath(file); };
    if (Exists(file) && std::ranges::none_of(copies_, is_same))
      copies_.push_back({file, std::move(reason), std::move(removal)});
  }

  void AddPreloaded(std::string list, const std::string& source) {
    std::ranges::replace(list, ' ', ':');
    for (const std::string& file : SplitPaths(list)) {
      if (IsLoaderName(file))
        Add(file, Format("{} names it", source), Format("Take {} out of {}", file, source));
    }
  }

  void AddRpath() {
    const std::string executable = RealPath("/proc/self/exe");
    for (std::string folder : SplitPaths(os::ExecutableRpath())) {
      for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
        if (folder.starts_with(origin)) folder.replace(0, origin.size(), FolderOf(executable));
      }
      folder = RealPath(folder);
      Add(CopyIn(folder), Format("the RPATH of {} has {}", executable, folder), MoveAside(CopyIn(folder)));
    }
  }

  /// `ldconfig` prefers the copy in the folder that it reads of first.
  void AddConfigured(const std::string& file, int depth) {
    constexpr std::string_view kInclude = "include ";
    for (const std::string& line : LinesOf(file)) {
      if (line.starts_with('/')) {
        Add(CopyIn(host_.Path(line)), Format("{} lists {} ahead of the other's folder", file, line),
            Format("Take {} out of {} and run `sudo ldconfig`", line, file));
      } else if (line.starts_with(kInclude) && depth < kMaxIncludeDepth) {
        const std::string pattern = Trim(line.substr(kInclude.size()));
        for (const std::string& included :
             FilesMatching(pattern.starts_with('/') ? host_.Path(pattern) : FolderOf(file) + "/" + pattern))
          AddConfigured(included, depth + 1);
      }
    }
  }

  const Host& host_;
  std::vector<LoaderCopy> copies_;
};

}  // namespace

std::vector<LoaderCopy> FindLoaderCopies(const Host& host) {
  return os::kSystem == os::System::kLinux ? CopySearch(host).Run() : std::vector<LoaderCopy>();
}

}  // namespace kernlift::driver
