// Grouped checks. On a GPU each check is a branch beyond which no load starts, and it takes further
// instructions to tell its exit what has failed. So the checks of straight code share their branches, and
// only an item that fails one works out which it was.

#include <map>
#include <utility>

#include "translator/schedule/codegen/check_groups.h"
#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

struct GroupChecksStep {
  static constexpr std::string_view kName = "group-checks";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& fields) { fields("lengths", lengths); }
  void Apply(Rewrite& rewrite) const { rewrite.lengths_for_groups = lengths; }

  std::vector<KnownLength> lengths;
};

bool HasNeighbouringChecks(const LaunchAnalysis& launch) {
  const analysis::Survey& survey = launch.survey;
  for (const ir::FunctionId id : survey.call_order) {
    for (const ir::BlockId block : survey.functions[id].cfg.order()) {
      uint32_t check = survey.first_check[id][block];
      bool follows_check = false;
      for (const ir::Instruction& each : survey.module.functions[id].blocks[block].instructions) {
        if (each.op != Op::kCheck) {
          follows_check &= LetsChecksPass(each, survey.module);
        } else if (!launch.proven.at(check++) && std::exchange(follows_check, true)) {
          return true;
        }
      }
    }
  }
  return false;
}

// For each global memory, the scalar against which the index of its first checked load is tested.
std::map<ir::MemoryId, ir::ScalarId> GuessLengths(const analysis::Survey& survey) {
  std::map<ir::MemoryId, ir::ScalarId> guesses;
  for (const ir::FunctionId id : survey.call_order) {
    const analysis::Structure& function = survey.functions[id];
    std::map<ir::ValueId, ir::ScalarId> limits;
    for (const ir::BlockId block : function.cfg.order()) {
      for (const ir::Instruction& each : function.function.blocks[block].instructions) {
        if (each.op == Op::kLoad && limits.contains(each.operands[0]) &&
            survey.module.memories[each.As<ir::MemoryId>()].space == ir::Space::kGlobal)
          guesses.emplace(each.As<ir::MemoryId>(), limits.at(each.operands[0]));
        if (each.op != Op::kCheck) continue;
        const ir::Instruction* test = function.definitions[each.operands[0]].instruction;
        if (test == nullptr || test->op != Op::kBelow) continue;
        const ir::Instruction* limit = function.definitions[test->operands[1]].instruction;
        if (limit != nullptr && limit->op == Op::kScalar)
          limits[test->operands[0]] = limit->As<ir::ScalarId>();
      }
    }
  }
  return guesses;
}

// No switch turns it off, so that a large kernel's plain variant is the one that runs, and is built once.
std::string GroupRemainingChecks(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  if (!launch.target.architecture.stalls_at_branches || !HasNeighbouringChecks(launch)) return "";
  GroupChecksStep step;
  for (const auto& [memory, scalar] : GuessLengths(launch.survey)) {
    // A slice may hold only part of its array.
    const auto length = static_cast<int32_t>(launch.facts.scalars.at(Index(scalar)));
    if (launch.survey.is_scalar_tracked[scalar] && length >= 0 &&
        length <= launch.facts.buffer_lengths.at(Index(memory)))
      step.lengths.push_back({memory, scalar});
  }
  chosen.Add(std::move(step));
  return "";
}

std::string DescribeCheckGroups(const Candidate& chosen) {
  return chosen.schedule.All<GroupChecksStep>().empty()
             ? ""
             : "checks that do not wait for one another's loads share a branch";
}

}  // namespace

extern const Transformation kGroupChecks{.title = "grouped checks",
                                         .step = kSyntaxOf<GroupChecksStep>,
                                         .refine = GroupRemainingChecks,
                                         .describe = DescribeCheckGroups};

}  // namespace kernlift::schedule
