// Kernel fission. Where a long loop nest needs all of an earlier nest of the same item, neither can be
// rearranged. So it is with the layers of a network, or with a row that is divided by its sum. The kernel is
// cut between them into two that run in turn, and each part is scheduled by itself. That is right if the
// items are independent and none can fault in the first part, since each item then still does all that it
// did, in the same order.

#include <algorithm>
#include <set>
#include <utility>

#include "translator/analysis/duration.h"
#include "translator/ir/typing.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/schedule/transforms/fission/cut.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

struct FissionStep {
  static constexpr std::string_view kName = "fission";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("loop", header)("dimensions", dimensions)("head", is_head); }

  void Apply(Rewrite& rewrite) const {
    const analysis::Survey survey(rewrite.module);
    const std::optional<Cut> cut = Cut::After(survey, header);
    if (!cut) KL_UNREACHABLE();
    rewrite.module = is_head ? cut->Head(dimensions) : cut->Tail(dimensions);
  }

  ir::BlockId header{};
  int dimensions = 1;
  bool is_head = false;
};

template <typename IsWithin>
std::set<ir::MemoryId> MemoriesOf(const analysis::Structure& kernel, ir::Op op, const IsWithin& is_within) {
  std::set<ir::MemoryId> memories;
  for (const ir::BlockId block : kernel.cfg.order()) {
    for (const ir::Instruction& each : kernel.function.blocks[block].instructions) {
      if (each.op == op && is_within(block)) memories.insert(each.As<ir::MemoryId>());
    }
  }
  return memories;
}

// The loops that are inside no other, in the order in which they run.
std::vector<ir::LoopId> NestsOf(const analysis::Structure& kernel) {
  std::vector<ir::LoopId> nests;
  for (const ir::BlockId block : kernel.cfg.order()) {
    const ir::LoopId loop = kernel.loops.Innermost(block);
    if (loop != kNo<ir::LoopId> && kernel.loops[loop].header == block &&
        kernel.loops[loop].parent == kNo<ir::LoopId>)
      nests.push_back(loop);
  }
  return nests;
}

// The first long nest, if it stores nothing and another nest follows.
std::optional<ir::BlockId> FindLeadingFold(const LaunchAnalysis& launch) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const double long_work = launch.target.tuning.nest.share_of_fold * Work(launch.survey, launch.ranges);
  std::vector<ir::LoopId> nests = NestsOf(kernel);
  std::erase_if(nests, [&](ir::LoopId nest) { return WorkIn(launch, nest) < long_work; });
  const auto is_in_first = [&](ir::BlockId block) { return kernel.loops.Contains(nests[0], block); };
  if (nests.size() < 2 || !MemoriesOf(kernel, ir::Op::kStore, is_in_first).empty()) return std::nullopt;
  return kernel.loops[nests[0]].header;
}

// The last nest that stores an input of the first long nest that has such an input.
std::optional<ir::BlockId> FindFeedingNest(const LaunchAnalysis& launch) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const double long_work = launch.target.tuning.nest.share_of_cut * Work(launch.survey, launch.ranges);
  std::vector<std::pair<ir::BlockId, std::set<ir::MemoryId>>> earlier;
  for (const ir::LoopId nest : NestsOf(kernel)) {
    const auto is_in_nest = [&](ir::BlockId block) { return kernel.loops.Contains(nest, block); };
    const std::set<ir::MemoryId> loaded = MemoriesOf(kernel, ir::Op::kLoad, is_in_nest);
    const std::set<ir::MemoryId> stored = MemoriesOf(kernel, ir::Op::kStore, is_in_nest);
    const auto is_input = [&](ir::MemoryId memory) {
      return loaded.contains(memory) && !stored.contains(memory);
    };
    const auto feeder = std::find_if(earlier.rbegin(), earlier.rend(), [&](const auto& each) {
      return std::ranges::any_of(each.second, is_input);
    });
    const bool has_inner_loop = std::ranges::any_of(
        kernel.loops[nest].blocks, [&](ir::BlockId block) { return kernel.loops.Innermost(block) != nest; });
    if (feeder != earlier.rend() && has_inner_loop && WorkIn(launch, nest) >= long_work) return feeder->first;
    earlier.emplace_back(kernel.loops[nest].header, stored);
  }
  return std::nullopt;
}

// A launch that is cancelled between the parts must leave in each element its old value or its result.
bool PartsStoreApart(const LaunchAnalysis& launch, const Cut& cut) {
  const auto stored_in = [&](bool tail) {
    return MemoriesOf(launch.survey.kernel(), ir::Op::kStore,
                      [&](ir::BlockId block) { return cut.IsInTail(block) == tail; });
  };
  const std::set<ir::MemoryId> in_head = stored_in(false);
  return std::ranges::none_of(stored_in(true), [&](ir::MemoryId memory) {
    return in_head.contains(memory) && launch.survey.module.memories[memory].space == ir::Space::kGlobal;
  });
}

std::shared_ptr<const LaunchAnalysis> AnalysePart(Search& search, ir::Module module, const Request& request) {
  search.RenewAnalyses();
  return search.Analyse(std::move(module), request);
}

std::string OfferFission(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  // The first part of a later pass would not hear of a fault.
  if (!launch->obstacle.empty() || (launch->MayFault() && launch->facts.passes > 1)) return "";
  std::optional<ir::BlockId> header = FindFeedingNest(*launch);
  if (!header && search.IsLong()) header = FindLeadingFold(*launch);
  const std::optional<Cut> cut = header ? Cut::After(launch->survey, *header) : std::nullopt;
  if (!cut) return "";
  if (!PartsStoreApart(*launch, *cut))
    return "one array is stored to both before and after the end of the loop" + launch->Where(*header);

  std::vector<int64_t> lengths;
  for (const ir::MemoryId array : cut->handed_arrays()) lengths.push_back(launch->capacities[array]);
  ProducerOutputs outputs{RequestWith(*launch, lengths)};
  bool fits = true;
  for (const ir::ValueId value : cut->handed_values())
    fits &=
        outputs.Add(launch->Items(), ir::PrimitiveFor(launch->survey.kernel().function.values[value].type));
  for (const ir::MemoryId array : cut->handed_arrays())
    fits &= outputs.Add(launch->Items() * launch->capacities[array],
                        launch->survey.module.memories[array].element);
  if (!fits) return "the items' own arrays are too large to keep between two kernels";

  const FissionStep step{*header, launch->facts.dimensions};
  const auto first_part = AnalysePart(search, cut->Head(step.dimensions), outputs.request);
  if (!first_part || first_part->MayFault())
    return "an item may fault before the end of the loop" + launch->Where(*header);
  Candidate head = search.Explore(first_part).front();
  const auto second_part = AnalysePart(search, cut->Tail(step.dimensions), outputs.request);
  if (!second_part) return "";
  Candidate tail = search.Explore(second_part).front();
  head.Prepend(std::make_shared<const StepOf<FissionStep>>(FissionStep{step.header, step.dimensions, true}));
  Adopt(tail, step, "after a kernel that is " + head.Name(),
        Format("the code up to the end of the loop{} is a kernel of its own", launch->Where(*header)));
  PutFirst(std::move(head), outputs, tail);
  OfferRewritten(search, std::move(tail));
  return kOutbid;
}

}  // namespace

extern const Transformation kFission{
    .title = "kernel fission", .step = kSyntaxOf<FissionStep>, .offer = OfferFission, .rewrites_nest = true};

}  // namespace kernlift::schedule
