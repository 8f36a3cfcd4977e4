#include "native/driver/platforms.h"

#include <algorithm>

#include "native/driver/codes.h"
#include "native/driver/dispatch.h"
#include "native/driver/icd_files.h"
#include "native/driver/loader_copies.h"
#include "native/driver/platform_lister.h"
#include "native/driver/queries.h"
#include "native/driver/signal_guard.h"
#include "native/driver/text.h"
#include "native/driver/vendors.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

constexpr std::string_view kFramework = "/System/Library/Frameworks/OpenCL.framework/OpenCL";

/// What to do on a system that has no OpenCL library, or no driver.
constexpr std::string_view InstallAdvice() {
  switch (os::kSystem) {
    case os::System::kWindows:
      return "Install your GPU's driver from its maker, or Intel's OpenCL runtime for the CPU";
    case os::System::kMacOs: return "OpenCL is part of macOS, but a virtual machine may have no device";
    default:
      return "Install your GPU vendor's OpenCL driver, or PoCL for the CPU (Debian and Ubuntu: `sudo apt "
             "install ocl-icd-libopencl1 pocl-opencl-icd`)";
  }
}

/// What to do about a library that cannot be used or has no platforms. It advises no installation where the
/// machine may have all that it needs. `in_use` is empty if no library could be loaded.
std::string AdviceWithoutPlatforms(const Host& host, const std::string& in_use) {
  const std::vector<LoaderCopy> copies = FindLoaderCopies(host);
  if (copies.size() > 1) {
    return Format(
        "There are several OpenCL libraries, among them {} and {}. `java -jar kernlift.jar doctor` "
        "tries each, and says which to use.",
        copies[0].file, copies[1].file);
  }
  if (in_use.empty()) return Format("{}. Or name a library with -Dkernlift.library=PATH.", InstallAdvice());
  for (const IcdEntry& entry : ReadIcdEntries(host, in_use)) {
    if (entry.library.empty()) continue;
    return Format("{} names the driver {}. `java -jar kernlift.jar doctor` says why it is not used.",
                  entry.source, entry.library);
  }
  return Format("{}. If a driver is installed, `java -jar kernlift.jar doctor` says why it is not found.",
                InstallAdvice());
}

/// No bare name is tried on macOS, which would look for it in the working folder.
std::vector<std::string> SystemLibraries(const Host& host) {
  switch (os::kSystem) {
    case os::System::kWindows: return {"OpenCL.dll"};
    case os::System::kMacOs: return {host.Path(kFramework)};
    default: return {"libOpenCL.so.1", "libOpenCL.so", host.Path(kFramework)};
  }
}

/// Adds the platforms that are new. Two ICD files, or the loader and we, can reach one driver.
void AddPlatforms(const std::vector<cl_platform_id>& handles, const std::string& file, bool is_unlisted,
                  Discovery& found) {
  for (cl_platform_id handle : handles) {
    if (std::ranges::count(found.platforms, handle, &Platform::handle) > 0) continue;
    try {
      Platform& platform = found.platforms.emplace_back(QueryPlatform(handle));
      platform.is_unlisted = is_unlisted;
      if (platform.library.empty()) platform.library = file;
      // The loader may have opened the driver before the signal guard was there to watch.
      if (platform.is_icd) static_cast<void>(SharedLibrary(platform.library));
    } catch (const cl::Error& error) {
      found.diagnostics.push_back(
          Finding(codes::kPlatformFails, Format("a platform of {} was skipped: {}", file, Describe(error)),
                  "Update, reinstall or remove its driver. `java -jar kernlift.jar doctor` lists them."));
    }
  }
}

void UseLibrary(const SharedLibrary& library, const PlatformLister& lister, const Host& host,
                Discovery& found) {
  found.library = lister.file();
  if (lister.is_icd_driver()) {
    DispatchThroughObjects();
  } else {
    DispatchThrough(library);
  }
  std::vector<cl_platform_id> handles;
  const cl_int status = lister.List(handles);
  AddPlatforms(handles, found.library, false, found);
  if (!handles.empty()) return;
  found.diagnostics.push_back(
      Finding(codes::kNoPlatforms,
              Format("the OpenCL library {} reports no platforms{}", found.library,
                     status == CL_SUCCESS ? "" : ": " + DescribeFailure("clGetPlatformIDs", status)),
              AdviceWithoutPlatforms(host, found.library)));
}

void OpenChosenLibrary(const std::string& name, const Host& host, Discovery& found) {
  // The dynamic linker would not look in the working folder for a bare name.
  const SharedLibrary library(!Contains(name, "/") && Exists(name) ? RealPath(name) : name);
  if (const PlatformLister lister(library); lister) return UseLibrary(library, lister, host, found);
  found.diagnostics.push_back(Finding(codes::kBadOpenClLibrary,
                                      Format("kernlift.library names {}, which {}", name,
                                             library ? "is not an OpenCL library" : "cannot be loaded"),
                                      "Unset kernlift.library, or set it to the file of a libOpenCL or of a "
                                      "vendor's OpenCL driver that is built for this JVM's processor.",
                                      library.error()));
}

void OpenSystemLibrary(const Host& host, Discovery& found) {
  std::vector<std::string> errors;
  const std::vector<std::string> names = SystemLibraries(host);
  for (const std::string& name : names) {
    const SharedLibrary library(name);
    if (const PlatformLister lister(library); lister) return UseLibrary(library, lister, host, found);
    errors.push_back(library ? name + ": has no clGetPlatformIDs" : library.error());
  }
  found.diagnostics.push_back(Finding(codes::kNoOpenClLibrary,
                                      Format("no OpenCL library ({}) could be loaded", names.front()),
                                      AdviceWithoutPlatforms(host, ""), Join(errors, "\n")));
}

/// Also by name: a second copy of a driver would give other handles for the same hardware.
bool IsListed(const KnownDriver& driver, const Discovery& found) {
  return std::ranges::any_of(found.platforms, [&](const Platform& platform) {
    return Contains(platform.library, driver.library) || Contains(Lower(platform.name), driver.platform);
  });
}

std::string AdviceForUnlisted(const KnownDriver& driver, const Host& host) {
  for (const IcdEntry& entry : ReadVendorsFolder(DefaultVendorsFolder(host, ""))) {
    if (FileName(entry.library).starts_with(driver.library)) {
      return Format(
          "Nothing is needed. `java -jar kernlift.jar doctor` says why {} does not show it to other "
          "programs.",
          entry.source);
    }
  }
  return Format(
      "Nothing is needed. To show it to other programs too: `echo {} | sudo tee "
      "/etc/OpenCL/vendors/{}`.",
      driver.library, driver.icd_file);
}

void AddUnlistedDriver(const KnownDriver& driver, const Host& host, Discovery& found) {
  const SignalGuard guard;
  const PlatformLister lister = PlatformLister::OfIcdDriver(SharedLibrary(std::string(driver.library)));
  std::vector<cl_platform_id> handles;
  if (!lister || lister.List(handles) != CL_SUCCESS || handles.empty()) return;
  DispatchThroughObjects();
  const size_t before = found.platforms.size();
  AddPlatforms(handles, lister.file(), true, found);
  if (found.platforms.size() == before) return;
  found.diagnostics.push_back(
      Finding(codes::kUnlistedDriver,
              Format("the loader does not list the driver {}, so it was loaded directly, through "
                     "clIcdGetPlatformIDsKHR",
                     lister.file()),
              AdviceForUnlisted(driver, host)));
}

}  // namespace

Discovery FindPlatforms(const DiscoveryOptions& options) {
  Discovery found{.is_library_chosen = !options.library.empty()};
  const Host host(options.root);
  if (found.is_library_chosen) {
    OpenChosenLibrary(options.library, host, found);
    return found;
  }
  OpenSystemLibrary(host, found);
  if (os::kSystem != os::System::kLinux) return found;
  // Objects without an ICD table cannot be told from those with one, so the two kinds never mix.
  if (!VendorsVariable().empty() || !std::ranges::all_of(found.platforms, &Platform::is_icd)) return found;
  for (const KnownDriver& driver : kKnownDrivers) {
    if (!IsListed(driver, found)) AddUnlistedDriver(driver, host, found);
  }
  return found;
}

}  // namespace kernlift::driver
