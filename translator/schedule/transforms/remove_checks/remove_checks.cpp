// Removes the checks that the analysis has proved unable to fail in this launch.

#include <algorithm>
#include <utility>

#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

// A block that no work item leaves, and in which none faults, is never entered.
bool IsDeadEnd(const ir::Block& block) {
  return block.terminator.exit == ir::Exit::kUnreachable &&
         std::none_of(block.instructions.begin(), block.instructions.end(), [](const ir::Instruction& step) {
           return step.op == Op::kCheck || step.op == Op::kCall;
         });
}

void AvoidDeadEnds(ir::Function& function) {
  for (ir::Block& block : function.blocks) {
    ir::Terminator& end = block.terminator;
    for (size_t dead = 0; dead < 2 && end.exit == ir::Exit::kBranch; ++dead) {
      if (IsDeadEnd(function.blocks[end.edges[dead].target])) {
        end = {.exit = ir::Exit::kJump, .edges = {end.edges[1 - dead]}, .location = end.location};
      }
    }
  }
}

struct RemoveChecksStep {
  static constexpr std::string_view kName = "remove-checks";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& fields) { fields("proven", proven)("stop", stops_after_fault); }

  void Apply(Rewrite& rewrite) const {
    size_t check = 0;
    for (ir::Function& function : rewrite.module.functions) {
      for (ir::Block& block : function.blocks) {
        for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
          if (instruction.op != Op::kCheck || !proven.at(check++))
            block.instructions.push_back(std::move(instruction));
        }
      }
      AvoidDeadEnds(function);
    }
    rewrite.module.stops_after_fault = stops_after_fault;
  }

  std::vector<bool> proven;  // For each check, in the survey's order.
  bool stops_after_fault = false;
};

std::string DescribeProofs(const Candidate& chosen) {
  const std::vector<bool>& proven = chosen.launch->proven;
  const auto removed = std::ranges::count(proven, true);
  return removed == 0 ? "" : Format("{} of {} checks cannot fail in this launch", removed, proven.size());
}

std::string OfferProofs(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  const bool stops = launch.facts.may_follow_fault || (launch.facts.passes > 1 && launch.MayFault());
  for (Candidate& candidate : search.candidates) candidate.Add(RemoveChecksStep{launch.proven, stops});
  if (launch.proven.empty()) return "the kernel has no checks";
  return launch.options.prove_checks
             ? Format("0 of {} checks cannot fail in this launch", launch.proven.size())
             : kSwitchedOff;
}

}  // namespace

extern const Transformation kRemoveChecks{.title = "range proof",
                                          .step = kSyntaxOf<RemoveChecksStep>,
                                          .offer = OfferProofs,
                                          .describe = DescribeProofs,
                                          .is_always_offered = true};

}  // namespace kernlift::schedule
