// Privatised atomics. Where nobody reads the results of a kernel's atomic updates, each group makes them in a
// copy of the array that is its own, and merges that into the real one at the end.

#include <algorithm>
#include <bit>
#include <set>
#include <variant>

#include "translator/analysis/independence.h"
#include "translator/ir/walk.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/privatise/write.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::ValueId;

// Most launches then share one variant.
constexpr uint32_t kLeastCapacity = 256;
constexpr double kMostItems = 1 << 30;

struct PrivatiseStep : Privatisation {
  static constexpr std::string_view kName = "privatise";
  static constexpr Level kLevel = Level::kEntry;

  void Apply(Rewrite& rewrite) const {
    RunWithPrivateCopies(rewrite.ModuleForEntry(), rewrite.mapping, *this);
  }
};

// Whether an element may get two kinds of atomic.
bool MixesAtomics(ir::MemoryId memory, const analysis::Ranges& ranges) {
  return std::ranges::any_of(ranges.accesses, [&](const analysis::Access& one) {
    return one.memory() == memory && std::ranges::any_of(ranges.accesses, [&](const analysis::Access& other) {
             return other.memory() == memory && other.instruction->atomic != one.instruction->atomic &&
                    other.span.low <= one.span.high && one.span.low <= other.span.high;
           });
  });
}

// The operations of each global array that has atomics, or why one of them cannot wait.
std::variant<std::vector<PrivateCopy>, std::string> FindCopies(const analysis::Survey& survey,
                                                               const analysis::Ranges& ranges) {
  const ir::Function& kernel = survey.kernel().function;
  IdVector<ValueId, bool> is_used(kernel.values.size());
  for (const ir::Block& block : kernel.blocks)
    ir::ForEachUse(block, [&](ValueId value) { is_used[value] = true; });
  std::vector<PrivateCopy> copies;
  for (const ir::MemoryId memory : survey.module.memories.ids()) {
    std::vector<const ir::Instruction*> accesses;
    ir::ForEachInstruction(kernel, [&](const ir::Instruction& instruction) {
      if (ir::IsAccess(instruction.op) && instruction.As<ir::MemoryId>() == memory)
        accesses.push_back(&instruction);
    });
    const auto has = [&](const auto& test) { return std::any_of(accesses.begin(), accesses.end(), test); };
    if (!survey.is_written[memory]) continue;
    // A faulting item is run again to find its exception, so it must not have changed what it reads.
    if (has([&](const auto* access) { return access->op != Op::kStore && is_used[access->result()]; })) {
      return Format("the kernel reads {} as well as updating it", survey.module.memories[memory].name);
    }
    if (!has([](const auto* access) { return access->op == Op::kAtomic; })) continue;
    const auto is_ordered = [](const auto* access) {
      return access->op != Op::kAtomic || access->atomic == AtomicOp::kExchange ||
             access->atomic == AtomicOp::kCompareExchange;
    };
    if (survey.module.memories[memory].space != ir::Space::kGlobal || has(is_ordered) ||
        MixesAtomics(memory, ranges)) {
      return Format("the order of the updates to {} matters", survey.module.memories[memory].name);
    }
    std::set<AtomicOp> kinds;
    for (const ir::Instruction* access : accesses) kinds.insert(access->atomic);
    for (const AtomicOp op : kinds) copies.push_back({memory, op});
  }
  return copies;
}

Candidate InGroups(Candidate candidate, PrivatiseStep step, size_t groups) {
  const size_t work_items = groups * step.group;
  const size_t cover = RoundUp(static_cast<size_t>(candidate.launch->Items()), work_items) / groups;
  candidate.words[word::Cover(0)] = static_cast<int32_t>(cover);
  candidate.range = {work_items, 1, 1};
  candidate.group = {step.group, 1, 1};
  candidate.is_padded = false;
  candidate.Label("privatised atomics");
  candidate.Add(std::move(step));
  return candidate;
}

std::string OfferPrivatisation(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  const Target& target = launch.target;
  const Tuning::Privatise& tuning = target.tuning.privatise;
  if (!launch.survey.uses_atomics) return "the kernel has no atomics";
  if (!launch.options.block) return kSwitchedOff;
  if (launch.survey.observes_groups) return launch.obstacle;
  if (launch.survey.call_order.size() > 1) return "the kernel is too large to become one function";
  auto found = FindCopies(launch.survey, launch.ranges);
  if (auto* reason = std::get_if<std::string>(&found)) return std::move(*reason);
  if (analysis::FindOverlap(launch.ranges) != nullptr)
    return "work items may write the same element without an atomic";

  PrivatiseStep step{{std::get<0>(std::move(found))}};
  step.group =
      std::bit_floor(std::min({tuning.group, GroupLimit(launch.facts, target), target.max_group_extent[0]}));
  uint64_t bytes = 0;
  int64_t elements = 0;
  for (PrivateCopy& copy : step.copies) {
    const int64_t length = std::min<int64_t>(launch.facts.buffer_lengths.at(Index(copy.memory)), INT32_MAX);
    copy.capacity = std::max(kLeastCapacity, std::bit_ceil(static_cast<uint32_t>(length)));
    bytes += copy.capacity * SizeOf(launch.survey.module.memories[copy.memory].element);
    elements += copy.capacity;
  }
  // A group of one keeps its copies in private memory, and any other in local memory.
  if (bytes > tuning.bytes || (tuning.group > 1 && bytes > target.local_memory_bytes / 2))
    return "the arrays are too large for each group to have a copy";
  const double groups = std::min(
      1.0 * tuning.groups_per_unit * target.compute_units,
      launch.Items() / static_cast<double>(std::max<int64_t>(1, tuning.items_per_element * elements)));
  if (groups < target.compute_units) return "the launch is too small to gain";
  if (launch.Items() > kMostItems) return "the range has more than 2^30 work items";
  search.Impose(InGroups(search.plain(), std::move(step), static_cast<size_t>(groups)));
  return "";
}

std::string DescribePrivatisation(const Candidate& chosen) {
  if (chosen.schedule.All<PrivatiseStep>().empty()) return "";
  return Format("each group gathers the updates of {} items before it touches the array",
                chosen.words[word::Cover(0)]);
}

}  // namespace

extern const Transformation kPrivatise{.title = "privatised atomics",
                                       .step = kSyntaxOf<PrivatiseStep>,
                                       .offer = OfferPrivatisation,
                                       .describe = DescribePrivatisation};

}  // namespace kernlift::schedule
