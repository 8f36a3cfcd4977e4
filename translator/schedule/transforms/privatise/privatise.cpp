// Privatised atomics. Where nobody reads the results of a kernel's atomic updates, each group makes them in a
// copy of the array that is its own, and merges that into the real one at the end. Of an array that is too
// large for that, each group caches the elements that it meets first, which are likely to include the hot
// ones.

#include <algorithm>
#include <bit>
#include <cmath>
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
constexpr uint32_t kLeastCapacityWithSpares = 16;
constexpr uint32_t kCacheCapacity = 512;
// Merging a cache costs no more atomics than it has saved, so it pays for few items.
constexpr int64_t kFewestItemsPerSlot = 2;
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
  const IdVector<ValueId, bool> is_used = ir::FindUsedValues(kernel);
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

uint64_t BytesOf(const PrivateCopy& copy, const analysis::Survey& survey) {
  const uint64_t element = SizeOf(survey.module.memories[copy.memory].element);
  return copy.capacity * (element * (copy.spares + 1) + (copy.is_cache ? sizeof(int32_t) : 0));
}

// Sizes the copies, and says whether they fit into so many bytes together.
bool Fit(std::vector<PrivateCopy>& copies, uint64_t room, uint32_t group, const LaunchAnalysis& launch) {
  const auto fits = [&] {
    uint64_t bytes = 0;
    for (const PrivateCopy& copy : copies) bytes += BytesOf(copy, launch.survey);
    return bytes <= room;
  };
  const auto most_spares = std::min(group, launch.target.architecture.warp_size) - 1;
  // A GPU updates ints in local memory with one instruction. For other types it retries, and of the work
  // items that meet at an element only one gets through each time.
  const auto wants_spares = [&](const PrivateCopy& copy) {
    return most_spares > 0 && TypeOfUpdates(launch.survey.kernel().function, copy.memory) != ir::kI32;
  };
  for (PrivateCopy& copy : copies) {
    const int64_t length = std::min<int64_t>(launch.facts.buffer_lengths.at(Index(copy.memory)), INT32_MAX);
    copy.capacity = std::max(wants_spares(copy) ? kLeastCapacityWithSpares : kLeastCapacity,
                             std::bit_ceil(static_cast<uint32_t>(length)));
  }
  while (!fits()) {
    PrivateCopy& largest = *std::ranges::max_element(copies, {}, &PrivateCopy::capacity);
    if (largest.capacity <= kCacheCapacity) return false;
    largest.capacity = kCacheCapacity;
    largest.is_cache = true;
  }
  // The fewer the elements, the more clashes.
  std::ranges::sort(copies, {},
                    [](const PrivateCopy& copy) { return std::pair(copy.capacity, copy.memory); });
  for (PrivateCopy& copy : copies) {
    if (!wants_spares(copy)) continue;
    copy.spares = std::bit_floor(most_spares + 1) - 1;
    while (!fits()) copy.spares /= 2;
  }
  return true;
}

// Each group merges its copies, so there are no more groups than fill the device. Caches need no such limit,
// and shorter runs balance uneven items better.
double CountGroups(const std::vector<PrivateCopy>& copies, const LaunchAnalysis& launch) {
  const Tuning::Privatise& tuning = launch.target.tuning.privatise;
  double elements = 0;
  for (const PrivateCopy& copy : copies) elements += copy.capacity;
  const auto groups_with = [&](int64_t items_per_element) {
    return launch.Items() / std::max(1.0, static_cast<double>(items_per_element) * elements);
  };
  const double to_fill = 1.0 * tuning.groups_per_unit * launch.target.compute_units;
  const double usual = groups_with(tuning.items_per_element);
  if (copies.empty() || !std::ranges::all_of(copies, &PrivateCopy::is_cache)) return std::min(to_fill, usual);
  return std::max(usual, std::min(to_fill, groups_with(kFewestItemsPerSlot)));
}

// A CPU's atomic takes as long as many misses of its cache. So in place of caches each core gets whole
// copies, if its stack has room and it has enough items to merge them for. Says whether it has done that.
bool Enlarge(std::vector<PrivateCopy>& copies, const LaunchAnalysis& launch) {
  const Target& target = launch.target;
  if (target.tuning.privatise.group > 1 || std::ranges::none_of(copies, &PrivateCopy::is_cache)) return false;
  std::vector<PrivateCopy> whole = copies;
  for (PrivateCopy& copy : whole) copy.is_cache = false;
  const uint64_t room = std::min(target.tuning.groups.stack_bytes, target.group_private_bytes / 2);
  if (!Fit(whole, room, 1, launch) || std::ranges::any_of(whole, &PrivateCopy::is_cache)) return false;
  double elements = 0;
  for (const PrivateCopy& copy : whole) elements += copy.capacity;
  if (launch.Items() < kFewestItemsPerSlot * elements * target.compute_units) return false;
  copies = std::move(whole);
  return true;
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
  // A group of one keeps its copies in private memory, and any other in local memory.
  const uint64_t room =
      tuning.group > 1 ? std::min(tuning.bytes, target.local_memory_bytes / 2) : tuning.bytes;
  if (!Fit(step.copies, room, step.group, launch))
    return "the arrays are too many for each group to have copies of them";
  const bool is_enlarged = Enlarge(step.copies, launch);
  double groups = CountGroups(step.copies, launch);
  if (is_enlarged) groups = std::max(1.0, std::floor(groups / target.compute_units)) * target.compute_units;
  if (groups < target.compute_units) return "the launch is too small to gain";
  if (launch.Items() > kMostItems) return "the range has more than 2^30 work items";
  search.Impose(InGroups(search.plain(), std::move(step), static_cast<size_t>(groups)));
  return "";
}

std::string DescribePrivatisation(const Candidate& chosen) {
  const auto steps = chosen.schedule.All<PrivatiseStep>();
  if (steps.empty()) return "";
  return Format("each group gathers the updates of {} items{} before it touches the array",
                chosen.words[word::Cover(0)],
                std::ranges::any_of(steps[0]->copies, &PrivateCopy::is_cache) ? " to its hot elements" : "");
}

}  // namespace

extern const Transformation kPrivatise{.title = "privatised atomics",
                                       .step = kSyntaxOf<PrivatiseStep>,
                                       .offer = OfferPrivatisation,
                                       .describe = DescribePrivatisation,
                                       .is_always_offered = true};

}  // namespace kernlift::schedule
