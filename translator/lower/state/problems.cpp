#include "translator/lower/state/problems.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <span>

#include "translator/lift/locations.h"
#include "translator/lower/state/blame.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

constexpr size_t kMaxProblems = 100;

bool IsFault(const Problem& problem) { return problem.diagnostic.code != codes::kCannotSuppose; }

void AppendFrames(const Round& round, ir::LocationId location, std::vector<Frame>& path) {
  std::ranges::move(ir::PathOf(round.translation.module, location), std::back_inserter(path));
}

/// Adds a problem whose path goes on with the calls that began `activations`.
void AddProblem(Round& round, Diagnostic diagnostic, std::span<const Activation> activations,
                const std::optional<Frame>& written) {
  for (const Activation& activation : std::views::reverse(activations))
    AppendFrames(round, activation.call, diagnostic.path);
  round.translation.budget.Spend(diagnostic.path.size());
  Problem problem{BlameUsersCall(std::move(diagnostic), round.translation.authors, written),
                  !round.knowledge.is_obsolete && !round.knowledge.graph.IsMisplaced()};
  if (IsFault(problem)) round.translation.budget.NoteRefusal();
  const Diagnostic& added = problem.diagnostic;
  const auto is_alike = [&](const Problem& known) {
    const Diagnostic& other = known.diagnostic;
    if (other.code != added.code) return false;
    return other.path.empty() || added.path.empty() ? other.cause == added.cause
                                                    : other.path[0] == added.path[0];
  };
  // Notes have a limit of their own, so that they cannot crowd out a fault.
  const auto of_its_kind = static_cast<size_t>(std::ranges::count(round.problems, IsFault(problem), IsFault));
  if (of_its_kind < kMaxProblems && std::ranges::none_of(round.problems, is_alike))
    round.problems.push_back(std::move(problem));
}

/// Blames the innermost call that has taken most of the round.
void AddExcess(Round& round, size_t limit) {
  const size_t spent = round.translation.budget.SpentInRound();
  const auto end =
      std::ranges::find_if(round.stack, [&](const Activation& each) { return each.start > spent / 2; });
  const std::span<const Activation> heavy(round.stack.begin(), end);
  Diagnostic excess{
      .code = codes::kOverBudget,
      .cause = Format("translating the calls that start here takes more than {} steps, since a method is "
                      "translated anew for each kind of argument, and inside a try for each path of calls",
                      limit),
      .remedy =
          "Make the call before or after the launch, catch exceptions nearer to where they are thrown, or "
          "split the kernel."};
  if (!heavy.empty())
    AppendFrames(round, lift::LocationOf(heavy.back().method, 0, round.translation.tables), excess.path);
  AddProblem(round, std::move(excess), heavy, std::nullopt);
  round.problems.back().is_certain = true;
}

}  // namespace

void NoteProblem(Scope& scope, const Refusal& refusal, const std::optional<Frame>& written) {
  Diagnostic diagnostic = refusal.diagnostic();
  AppendFrames(scope.round, scope.code.location(), diagnostic.path);
  AddProblem(scope.round, std::move(diagnostic), scope.round.stack, written);
}

void Spend(Round& round, size_t steps) {
  Budget& budget = round.translation.budget;
  budget.Spend(steps);
  const std::optional<size_t> limit = budget.PassedLimit();
  if (!limit && !budget.HasSearchedRound()) return;
  const auto is_decisive = [](const Problem& problem) { return problem.is_certain && IsFault(problem); };
  if (limit && std::ranges::none_of(round.problems, is_decisive)) AddExcess(round, *limit);
  round.is_cut_short = true;
  throw RoundCutShort();
}

std::optional<Diagnostics> Verdict(const Round& round, bool is_settled) {
  const Budget& budget = round.translation.budget;
  Diagnostics found;
  bool has_fault = false;
  for (const Problem& problem : round.problems) {
    if (!is_settled && !problem.is_certain) continue;
    found.push_back(problem.diagnostic);
    has_fault |= IsFault(problem);
  }
  const bool ends =
      is_settled ? !found.empty() : has_fault && (budget.HasSearchedEnough() || budget.PassedLimit());
  if (!ends) return std::nullopt;
  if ((round.is_cut_short || !is_settled) && found.back().code != codes::kOverBudget) {
    found.push_back(
        {.code = codes::kSearchEnded,
         .cause = "the search for lines that cannot run ended after this one, so there may be more",
         .remedy = "Mend the lines that are named, and try again.",
         .path = found.back().path});
  }
  return found;
}

}  // namespace kernlift::lower
