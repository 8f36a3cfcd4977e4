#pragma once

#include <exception>
#include <optional>

#include "translator/lower/state/scope.h"

/// Collects the lines that cannot run, and ends a round that has gone on for too long.
namespace kernlift::lower {

/// Ends a round, which then has at least one problem that is no mere note.
struct RoundCutShort : std::exception {};

/// Notes a refusal of the code at the scope's location, once for each line and code. `written` is as for
/// `BlameUsersCall`.
void NoteProblem(Scope& scope, const Refusal& refusal, const std::optional<Frame>& written = {});

/// Counts steps of work. Throws `RoundCutShort` past the budget, and soon after a refusal.
void Spend(Round& round, size_t steps);

/// The diagnostics with which a translation ends after this round, or nothing if it goes on.
std::optional<Diagnostics> Verdict(const Round& round, bool is_settled);

}  // namespace kernlift::lower
