#pragma once

#include <map>

#include "translator/lower/values/storage.h"

namespace kernlift::lower {

/// A device works on the values that volatile fields and atomics had at the launch, so it misses the signal
/// by which a Java thread would end a loop or cut its work short. This fails with each loop that can only
/// wait for such a signal. Any other work in a loop that depends on such a read gets a budget of steps.
/// Needs: a simplified module in `Form::kSlots`, with its `kVolatileRead`s. Gives: entries for
/// `Binding::bailouts`.
Result<std::map<int32_t, Diagnostic>> LimitWaitingLoops(ir::Module& module, Storage& storage);

/// Replaces each `kVolatileRead` by its operand.
void EraseVolatileReads(ir::Module& module);

/// The atomic object whose value or array has this name; any other name is left as it is.
std::string_view NameOfAtomic(std::string_view name);

}  // namespace kernlift::lower
