#pragma once

#include <functional>

#include "translator/ir/ir.h"
#include "translator/lower/host/budget.h"
#include "translator/lower/values/foresight.h"
#include "translator/types/binding.h"

namespace kernlift::lower {

struct Scope;

/// Emits what one work item does.
using Entry = std::function<void(Scope&)>;
/// The usual entry: it calls the kernel's `run()`.
void CallRun(Scope& scope);

struct Lowered {
  Binding binding;
  ir::Module module;
};

/// Lifts, specialises and optimises all that the host's kernel reaches from `run()`.
/// Gives: `Form::kScalar`, and how to fill its scalars and buffers. Fails with the lines that cannot run on a
/// device: all of them, unless the last diagnostic is `kSearchEnded` or `kOverBudget`.
Result<Lowered> Lower(Host& host);
/// The same from any entry, with a fresh budget that afterwards tells what was spent. Without `decide`, a
/// branch on a static final field that the host does not give stays open.
Result<Lowered> Lower(Host& host, Budget& budget, const Entry& entry, const Decider& decide);

}  // namespace kernlift::lower
