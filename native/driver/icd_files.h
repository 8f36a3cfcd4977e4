#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native/driver/host.h"
#include "translator/support/diagnostic.h"

namespace kernlift::driver {

inline constexpr const char* kFilenamesVariable = "OCL_ICD_FILENAMES";

/// One driver that the loader is told of.
struct IcdEntry {
  std::string source;               ///< The ICD file, or the variable that names the library.
  std::string library;              ///< What its author meant, without any stray bytes.
  std::optional<Diagnostic> fault;  ///< Why the loader does not get that name from it.
};

/// The variable by which the user chose the loader's drivers, or nothing.
std::string_view VendorsVariable();

/// Whether a library has the name of an ICD loader, rather than a driver's or a framework's.
bool IsLoaderName(const std::string& file);

/// Where the loader looks when no variable says otherwise. `loader` is its file, if that is known.
std::string DefaultVendorsFolder(const Host& host, const std::string& loader);

/// The entries in a folder. The loader reads each `*.icd` file's first line byte for byte.
std::vector<IcdEntry> ReadVendorsFolder(const std::string& folder);

/// The entries that are in force, given OCL_ICD_VENDORS, OPENCL_VENDOR_PATH and OCL_ICD_FILENAMES. Loads
/// nothing.
std::vector<IcdEntry> ReadIcdEntries(const Host& host, const std::string& loader);

}  // namespace kernlift::driver
