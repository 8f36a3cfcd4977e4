#pragma once

#include <string>
#include <string_view>
#include <vector>

#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
#define KERNLIFT_REDIRECTS_IMPORTS
#endif

/// Reads and changes the dynamic sections of loaded libraries. This works on Linux on x86-64 and AArch64. On
/// other systems every list is empty.
///
/// A `library` is a handle from `dlopen`, which must stay open while the results are in use.
namespace kernlift::os {

/// The entry through which a library calls a function of another library.
struct Import {
  std::string_view name;
  void** slot = nullptr;
  bool is_read_only = false;  ///< The dynamic linker has taken away the right to write to its page.
};

struct Linkage {
  std::string file;                 ///< As `FileContaining` spells it.
  std::vector<std::string> needed;  ///< The names of the libraries that it is linked to.
  std::vector<Import> imports;
};

/// The files of all the process's libraries, sorted.
std::vector<std::string> LoadedFiles();

Linkage LinkageOf(void* library);

/// Sends the calls to `replacement` from now on. An entry that cannot be changed is left as it is.
void Redirect(const Import& import, void* replacement);

/// The executable's RPATH as it is written: folders between colons, which may contain `$ORIGIN`.
std::string ExecutableRpath();

}  // namespace kernlift::os
