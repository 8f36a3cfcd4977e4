#pragma once

#include <set>
#include <string>
#include <vector>

#include "translator/api/declared_host.h"
#include "translator/support/diagnostic.h"

/// Finds, from class files alone, the lines that no device can run. A diagnostic with the code
/// `kCannotSuppose` is no fault: it marks what only a running program can decide. Nor are `kSearchEnded` and
/// the warnings `kRace` and `kLostTotal`.
namespace kernlift::check {

/// Every reason why the kernel class is refused whatever the device and the launch. `extended` are the
/// classes known to have a subclass.
Diagnostics CheckKernel(const std::string& name, const DeclaredHost::ClassLoader& load,
                        const std::set<std::string>& extended);

struct CheckedFunction {
  Frame call;  ///< Where it is passed.
  Diagnostics diagnostics;
};

/// The same for each function that a class passes to `dev.kernlift.Parallel`. Fails if the class is damaged.
Result<std::vector<CheckedFunction>> CheckFunctions(const std::string& name,
                                                    const DeclaredHost::ClassLoader& load,
                                                    const std::set<std::string>& extended);

}  // namespace kernlift::check
