#include "native/doctor/examine.h"

#include <algorithm>

#include "native/doctor/hardware.h"
#include "native/doctor/shadowing.h"
#include "native/driver/codes.h"
#include "native/driver/text.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

bool IsShown(const GpuVendor& vendor, const Discovery& found) {
  return std::ranges::any_of(found.devices, [&](const Device& device) {
    // Arm's driver reports the GPU's model as its vendor id.
    return !device.target.architecture.is_host &&
           (device.vendor_id == vendor.id || Lower(vendor.name).starts_with(Lower(device.vendor) + " "));
  });
}

/// One for each maker, and if possible one within reach: others may belong to another container or a guest.
std::vector<Gpu> HiddenGpus(const Host& host, const Discovery& found) {
  std::vector<Gpu> hidden;
  for (const Gpu& gpu : FindGpus(host)) {
    if (IsShown(*gpu.vendor, found)) continue;
    const auto sibling = std::ranges::find(hidden, gpu.vendor, &Gpu::vendor);
    if (sibling == hidden.end()) {
      hidden.push_back(gpu);
    } else if (CheckAccess(*sibling) && !CheckAccess(gpu)) {
      *sibling = gpu;
    }
  }
  return hidden;
}

/// Whether ICD files matter. They do not to a driver that kernlift.library names, or to Apple's framework.
bool UsesLoader(const Discovery& found) {
  return IsLoaderName(found.library) &&
         std::ranges::count(found.platforms, found.library, &Platform::library) == 0;
}

/// The entries in force, each with its fault.
std::vector<IcdEntry> CheckedEntries(const Host& host, const Discovery& found, Depth depth) {
  if (!UsesLoader(found)) return {};
  std::vector<IcdEntry> entries = ReadIcdEntries(host, found.library);
  for (IcdEntry& entry : entries) entry.fault = CheckDriver(entry, found, depth);
  return entries;
}

IcdEntry* FindEntry(const GpuVendor& vendor, std::vector<IcdEntry>& entries) {
  for (const std::string_view word : vendor.icd_words) {
    for (IcdEntry& entry : entries) {
      const std::string names = Lower(FileName(entry.source) + " " + FileName(entry.library));
      if (!word.empty() && Contains(names, word)) return &entry;
    }
  }
  return nullptr;
}

Diagnostic ShowsNoGpu(const Gpu& gpu, const std::string& library) {
  std::string remedy = Format(
      "Install a version of the driver that supports this model and matches the {} module, then reboot.",
      gpu.module);
  if (Contains(Lower(library), "rusticl")) remedy = "Set RUSTICL_ENABLE=radeonsi. " + remedy;
  if (Contains(library, "nvidia")) remedy += " CUDA_VISIBLE_DEVICES hides GPUs from OpenCL too.";
  return Finding(codes::kDriverShowsNoGpu, Format("its driver {} loads, but lists no such device", library),
                 remedy);
}

/// Where no entry in force is the vendor's.
Diagnostic NoDriver(const Gpu& gpu, const Host& host, const Discovery& found) {
  if (found.is_library_chosen && !UsesLoader(found)) {
    return Finding(codes::kHiddenBySetting, "kernlift.library chooses a library that does not list it",
                   "Unset kernlift.library, or name this GPU's driver with it.");
  }
  const std::string folder = DefaultVendorsFolder(host, found.library);
  std::vector<IcdEntry> usual = ReadVendorsFolder(folder);
  const IcdEntry* entry = FindEntry(*gpu.vendor, usual);
  const std::string variable(VendorsVariable());
  if (entry != nullptr && found.library.empty()) return found.diagnostics.at(0);
  if (entry != nullptr && !variable.empty()) {
    return Finding(codes::kHiddenBySetting,
                   Format("{} keeps the loader from reading {}", variable, entry->source),
                   Format("Run `unset {}`.", variable));
  }
  return Finding(codes::kNoIcdFile,
                 Format("no ICD file in {} names its driver",
                        variable.empty() ? folder : os::Environment(variable.c_str())),
                 std::string(gpu.vendor->install_driver));
}

/// Takes the fault of the vendor's entry, where that is the reason.
Diagnostic WhyHidden(const Gpu& gpu, std::vector<IcdEntry>& entries, const Host& host,
                     const Discovery& found) {
  if (const auto blocked = CheckAccess(gpu)) return *blocked;
  IcdEntry* entry = FindEntry(*gpu.vendor, entries);
  if (entry == nullptr) return NoDriver(gpu, host, found);
  return entry->fault ? *std::exchange(entry->fault, std::nullopt) : ShowsNoGpu(gpu, entry->library);
}

Diagnostics Explain(const std::vector<Gpu>& hidden, std::vector<IcdEntry>& entries, const Host& host,
                    const Discovery& found) {
  Diagnostics findings;
  for (const Gpu& gpu : hidden) {
    Diagnostic& finding = findings.emplace_back(WhyHidden(gpu, entries, host, found));
    finding.cause = Format("OpenCL does not show the {}: {}", gpu.description, finding.cause);
  }
  return findings;
}

}  // namespace

Diagnostics ExplainHiddenGpus(const Host& host, const Discovery& found) {
  const std::vector<Gpu> hidden = HiddenGpus(host, found);
  if (hidden.empty()) return {};
  if (const auto shadowing = FindShadowing(host, found, Depth::kLoad)) return {*shadowing};
  std::vector<IcdEntry> entries = CheckedEntries(host, found, Depth::kLoad);
  return Explain(hidden, entries, host, found);
}

Diagnostics Examine(const Host& host, const Discovery& found, Depth depth) {
  // What the wrong library fails to show says nothing of the drivers.
  if (const auto shadowing = FindShadowing(host, found, depth)) return {*shadowing};
  std::vector<IcdEntry> entries = CheckedEntries(host, found, depth);
  Diagnostics findings = Explain(HiddenGpus(host, found), entries, host, found);
  for (const IcdEntry& entry : entries) {
    if (entry.fault) findings.push_back(*entry.fault);
  }
  return findings;
}

}  // namespace kernlift::driver
