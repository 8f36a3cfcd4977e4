#include "native/doctor/shadowing.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "native/doctor/library_files.h"
#include "native/driver/codes.h"
#include "native/driver/loader_copies.h"
#include "native/driver/text.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

/// Tells a loader from a second stub without running either: a loader asks its drivers for this function.
bool ReadsIcdFiles(const std::string& library) {
  std::ostringstream bytes;
  bytes << std::ifstream(library, std::ios::binary).rdbuf();
  return Contains(bytes.str(), "clIcdGetPlatformIDsKHR");
}

bool IsSound(const IcdEntry& entry, const Discovery& found, Depth depth) {
  const std::optional<Diagnostic> fault = CheckDriver(entry, found, depth);
  return !fault || fault->code == codes::kDriverPassedOver;
}

/// Whether the library in use has the platform of an entry's driver. Another loader would then show no more.
bool IsGiven(const IcdEntry& entry, const Discovery& found) {
  return std::ranges::any_of(found.platforms, [&](const Platform& platform) {
    return !platform.is_unlisted && FileName(platform.library).starts_with(FileName(entry.library));
  });
}

}  // namespace

std::optional<Diagnostic> DescribeShadowing(const Host& host, const std::string& in_use,
                                            const std::string& hidden) {
  std::vector<LoaderCopy> copies = FindLoaderCopies(host);
  // The dynamic linker passes over a file for another processor.
  std::erase_if(copies, [](const LoaderCopy& copy) { return CheckArchitecture(copy.file).has_value(); });
  const auto find = [&](const std::string& file) {
    return std::ranges::find(copies, RealPath(file),
                             [](const LoaderCopy& copy) { return RealPath(copy.file); });
  };
  const auto first = in_use.empty() ? copies.begin() : find(in_use);
  const auto second = find(hidden);
  if (second == copies.end() || first >= second) return std::nullopt;
  return Finding(
      codes::kLoaderShadowed,
      Format("{} {}, and hides {}; the dynamic linker takes it first because {}", first->file,
             in_use.empty() ? "cannot be used as an OpenCL library" : "shows no OpenCL device", second->file,
             first->reason),
      Format("{}, or start Java with -Dkernlift.library={}.", first->removal, ShellWord(second->file)));
}

std::optional<Diagnostic> FindShadowing(const Host& host, const Discovery& found, Depth depth) {
  const auto is_from_loader = [](const Device& device) { return !device.platform.is_unlisted; };
  if (found.is_library_chosen || std::ranges::any_of(found.devices, is_from_loader)) return std::nullopt;
  const auto is_withheld = [&](const IcdEntry& entry) {
    return !IsGiven(entry, found) && IsSound(entry, found, depth);
  };
  for (const LoaderCopy& copy : FindLoaderCopies(host)) {
    std::optional<Diagnostic> finding = DescribeShadowing(host, found.library, copy.file);
    if (finding && ReadsIcdFiles(copy.file) &&
        std::ranges::any_of(ReadIcdEntries(host, copy.file), is_withheld))
      return finding;
  }
  return std::nullopt;
}

}  // namespace kernlift::driver
