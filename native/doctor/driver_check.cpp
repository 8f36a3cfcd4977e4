#include "native/doctor/driver_check.h"

#include <algorithm>

#include "native/doctor/library_files.h"
#include "native/driver/codes.h"
#include "native/driver/platform_lister.h"
#include "native/driver/signal_guard.h"
#include "native/driver/text.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

/// The linker's message starts with the file that it objects to: the driver, or one that the driver needs.
std::string BlamedFile(const std::string& error) { return error.substr(0, error.find(": ")); }

/// For "LOADED: version `X' not found": a copy of LOADED that came with the driver, in or above its folder.
std::string NewerCopy(const std::string& loaded, const std::string& library) {
  std::string folder = RealPath(library);
  for (int level = 0; level < 3 && Contains(folder, "/"); ++level) {
    folder = FolderOf(folder);
    std::string copy = folder + "/" + FileName(loaded);
    if (Exists(copy) && RealPath(copy) != RealPath(loaded)) return copy;
  }
  return "";
}

Diagnostic LinkError(const IcdEntry& entry, const std::string& error) {
  const std::string blamed = BlamedFile(error);
  const auto finding = [&](const std::string& why, std::string remedy) {
    return Finding(
        codes::kLinkError,
        Format("{} names {}, which cannot be loaded into this JVM: {}", entry.source, entry.library, why),
        std::move(remedy), error);
  };
  if (Contains(error, ": version `")) {
    const std::string copy = NewerCopy(blamed, entry.library);
    return finding(
        Format("it needs a newer {} than {}, which the process has", FileName(blamed), blamed),
        copy.empty()
            ? Format("Update {0}, or start Java with LD_PRELOAD naming a newer {0}.", FileName(blamed))
            : Format("Start Java with the driver's own copy: `LD_PRELOAD={} java ...`.", ShellWord(copy)));
  }
  if (Contains(error, "No such file")) {
    return finding(Format("it needs {}, which is missing", blamed),
                   Format("Install {}, or add its folder to LD_LIBRARY_PATH.", blamed));
  }
  return finding(error, "Reinstall the driver, in a version that is made for this system.");
}

Diagnostic LoadFailure(const IcdEntry& entry, const std::string& error) {
  const bool is_path = Contains(entry.library, "/");
  if (auto wrong = is_path ? CheckArchitecture(entry.library) : std::nullopt) {
    wrong->cause = Format("{} names a driver that cannot be used: {}", entry.source, wrong->cause);
    wrong->log = error;
    return *wrong;
  }
  if (!error.starts_with(entry.library + ": ")) return LinkError(entry, error);
  if (Contains(error, "wrong ELF class")) {
    return Finding(codes::kWrongArchitecture,
                   Format("{} names {}, and the only copy on the library path has the wrong word size",
                          entry.source, entry.library),
                   Format("Install the {}-bit driver.", 8 * sizeof(void*)), error);
  }
  if (is_path ? Exists(entry.library) : !Contains(error, "cannot open")) return LinkError(entry, error);
  return Finding(codes::kDriverMissing, Format("{} names {}, which is missing", entry.source, entry.library),
                 entry.library.starts_with('~') || Contains(entry.library, "$")
                     ? "Write the path in full: the loader expands neither ~ nor variables."
                     : "Reinstall the driver, name its library by its full path, or remove the entry.",
                 error);
}

std::optional<Diagnostic> CheckPlatforms(const IcdEntry& entry, const PlatformLister& lister,
                                         const Discovery& found) {
  std::vector<cl_platform_id> handles;
  const cl_int status = lister.List(handles);
  if (handles.empty()) {
    return Finding(
        codes::kDriverListsNothing,
        Format("{} names {}, which loads but has no platform{}", entry.source, entry.library,
               status == CL_SUCCESS ? "" : ": " + DescribeFailure("clIcdGetPlatformIDsKHR", status)),
        "If this machine has that vendor's hardware, make the driver's version match its kernel "
        "module's; a reboot does that after an update. If not, the driver is harmless.");
  }
  if (std::ranges::count(found.platforms, handles[0], &Platform::handle) > 0) return std::nullopt;
  return Finding(codes::kDriverPassedOver,
                 Format("{} names {}, which has a platform that the loader {} does not give", entry.source,
                        entry.library, found.library),
                 Format("Use it directly with -Dkernlift.library={}.{}", ShellWord(lister.file()),
                        entry.source == kFilenamesVariable
                            ? " Or name it in an ICD file, since many loaders ignore that variable."
                            : " OCL_ICD_DEBUG=7 makes ocl-icd say why it passes a driver over."));
}

}  // namespace

std::optional<Diagnostic> CheckDriver(const IcdEntry& entry, const Discovery& found, Depth depth) {
  if (entry.fault) return entry.fault;
  const SignalGuard guard;
  const SharedLibrary library(entry.library);
  if (!library) return LoadFailure(entry, library.error());
  const auto lister = PlatformLister::OfIcdDriver(library);
  if (!lister) {
    return Finding(codes::kNotADriver,
                   Format("{} names {}, which is no OpenCL driver: it lacks clIcdGetPlatformIDsKHR",
                          entry.source, entry.library),
                   "Name the vendor's driver there. A library that has all of OpenCL but is no ICD can be "
                   "used with -Dkernlift.library=PATH.");
  }
  return depth == Depth::kCall ? CheckPlatforms(entry, lister, found) : std::nullopt;
}

}  // namespace kernlift::driver
