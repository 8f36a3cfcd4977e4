#pragma once

#include <set>
#include <string_view>

namespace kernlift::os {

/// Identifies the executable and libraries in a process.
using Modules = std::set<const void*>;

Modules LoadedModules();

/// Sends the calls that each module outside `spared` makes to the function `name` to `replacement` instead,
/// by changing its table of imports. A module that cannot be changed is left as it is, and so is every module
/// on a system other than Linux on x86-64 or AArch64. Says whether any module had such a call.
bool RedirectImport(std::string_view name, void* replacement, const Modules& spared);

}  // namespace kernlift::os
