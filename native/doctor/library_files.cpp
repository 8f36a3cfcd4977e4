#include "native/doctor/library_files.h"

#include <algorithm>
#include <array>

#include "native/driver/codes.h"
#include "native/driver/text.h"
#include "native/driver/vendors.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

struct Place {
  std::string_view folder;
  int depth;  ///< How many levels of folders below it are searched too.
};

constexpr std::array<Place, 9> kPlaces{{{"/usr/lib", 2},
                                        {"/usr/lib64", 1},
                                        {"/usr/lib32", 1},
                                        {"/lib", 1},
                                        {"/usr/local", 2},
                                        {"/opt", 3},
                                        {"/vendor", 2},
                                        {"/system/vendor", 2},
                                        {"/run/opengl-driver/lib", 0}}};

bool IsOpenClName(const std::string& file_name) {
  const std::string name = Lower(file_name);
  if (!name.starts_with("lib") || !Contains(name, ".so")) return false;
  if (name.starts_with("libopencl.so") || name.starts_with("libmali") || name == "libgles_mali.so")
    return true;
  return std::ranges::any_of(kKnownDrivers,
                             [&](const KnownDriver& known) { return name.starts_with(known.library); });
}

void Search(const std::string& folder, int depth, std::vector<std::string>& found) {
  for (const std::string& path : ListFolder(folder)) {
    if (IsOpenClName(FileName(path))) {
      const std::string real = RealPath(path);
      if (ReadStart(real) && std::ranges::count(found, real) == 0) found.push_back(real);
    } else if (depth > 0 && IsFolder(path)) {
      Search(path, depth - 1, found);
    }
  }
}

struct Architecture {
  int bits;
  int machine;  ///< ELF's number.

  bool operator==(const Architecture&) const = default;
};

std::optional<Architecture> ReadArchitecture(const std::string& file) {
  constexpr size_t kClassOffset = 4;
  constexpr size_t kMachineOffset = 18;
  const std::string header = ReadStart(file).value_or("");
  if (header.size() <= kMachineOffset || !header.starts_with("\177ELF")) return std::nullopt;
  return Architecture{32 * header[kClassOffset], static_cast<uint8_t>(header[kMachineOffset])};
}

std::string Describe(const Architecture& architecture) {
  switch (architecture.machine) {
    case 3:
    case 62: return Format("{}-bit x86", architecture.bits);
    case 40:
    case 183: return Format("{}-bit ARM", architecture.bits);
    default: return Format("{}-bit code for ELF machine {}", architecture.bits, architecture.machine);
  }
}

}  // namespace

std::vector<std::string> FindOpenClLibraries(const Host& host) {
  std::vector<std::string> found;
  for (const std::string& folder : SplitPaths(os::Environment("LD_LIBRARY_PATH"))) Search(folder, 0, found);
  for (const Place& place : kPlaces) Search(host.Path(place.folder), place.depth, found);
  return found;
}

std::optional<Diagnostic> CheckArchitecture(const std::string& file) {
  const auto own = ReadArchitecture("/proc/self/exe");
  const auto its = ReadArchitecture(file);
  if (!own || !its || *own == *its) return std::nullopt;
  return Finding(codes::kWrongArchitecture,
                 Format("{} is {}, and this JVM is {}", file, Describe(*its), Describe(*own)),
                 Format("Use a copy that is built for {}.", Describe(*own)));
}

}  // namespace kernlift::driver
