// Checked barriers. A work item that faults may not simply return while the rest of its group waits at a
// barrier. So it skips to the barrier that the others are bound for, and there all leave together. The kernel
// keeps its own control flow, which a GPU runs faster than the emitter's loop over barrier regions.

#include <utility>

#include "translator/schedule/codegen/barrier_regions.h"
#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

class CheckedBarrierWriter {
 public:
  explicit CheckedBarrierWriter(ir::Module& module)
      : module_(module),
        regions_(module, 1),
        kernel_(regions_.Skeleton()),
        code_(kernel_),
        flags_(module.memories.Add({.name = "stop", .space = ir::Space::kLocal, .capacity = 2})),
        turn_(module.memories.Add({.name = "turn", .space = ir::Space::kPrivate, .capacity = 1})) {}

  void Write() {
    code_.Prepend(ir::kEntryBlock, [&] { Begin(); });
    for (const ir::BlockId start : regions_.starts())
      code_.Prepend(start, [&] { Run(regions_.From(start)); });
    module_.functions[ir::kKernelFunction] = std::move(kernel_);
  }

 private:
  void Begin() {
    for (size_t d = 0; d < 3; ++d) own_.push_back(code_.Make(Op::kDeviceLocalId, ir::kI32, {}, d));
    const ValueId zero = own_.emplace_back(code_.Int(0));
    const ValueId place = code_.Binary(Op::kOr, own_[0], code_.Binary(Op::kOr, own_[1], own_[2]));
    code_.When(code_.Compare(Op::kEq, place, zero), [&] {
      for (const int32_t flag : {0, 1}) code_.Do(Op::kStore, {code_.Int(flag), zero}, flags_);
    });
    code_.Do(Op::kStore, {zero, zero}, turn_);
    code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  }

  // Barriers take turns with two flags, so that a fast work item cannot raise the one that a slow work item
  // has yet to read.
  void Run(const BarrierRegion& region) {
    ir::Function item = region.AsItem();
    item.inlining = ir::Inlining::kRequired;
    const ValueId is_done =
        code_.Call(module_, module_.functions.Add(std::move(item)), own_ + region.shared)[0];
    if (!region.ends_at_barrier) return code_.ReturnIf(code_.Bool(true), {});
    if (!region.MayFault()) return code_.Do(Op::kBarrier, {}, regions_.fences());
    const ValueId zero = code_.Int(0);
    const ValueId one = code_.Int(1);
    const ValueId turn = code_.Make(Op::kLoad, ir::kI32, {zero}, turn_);
    code_.When(code_.Not(is_done), [&] { code_.Atomic(ir::AtomicOp::kOr, flags_, {turn, one}); });
    code_.Do(Op::kBarrier, {}, regions_.fences() | ir::kLocalFence);
    code_.ReturnIf(code_.Compare(Op::kNe, code_.Make(Op::kLoad, ir::kI32, {turn}, flags_), zero), {});
    code_.Do(Op::kStore, {zero, code_.Binary(Op::kXor, turn, one)}, turn_);
  }

  ir::Module& module_;
  const BarrierRegions regions_;
  ir::Function kernel_;
  Writer code_;
  ir::MemoryId flags_;
  ir::MemoryId turn_;
  Values own_;  // The regions' own parameters.
};

struct CheckBarriersStep {
  static constexpr std::string_view kName = "check-barriers";
  static constexpr Level kLevel = Level::kEntry;

  void Visit(Fields& /*fields*/) {}
  void Apply(Rewrite& rewrite) const { CheckedBarrierWriter(rewrite.ModuleForEntry()).Write(); }
};

std::string CheckAtBarriers(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  if (!launch.survey.observes_groups || launch.target.dialect.needs_straight_barriers) return "";
  if (!launch.options.block) return kSwitchedOff;
  if (!launch.MayFault()) return "no check remains";
  if (CountBarriers(launch.survey.kernel()) == 0) return "the kernel has no barrier";
  if (std::string obstacle = ObstacleToRegions(launch); !obstacle.empty()) return obstacle;
  chosen.Add(CheckBarriersStep{});
  chosen.is_tuned = true;
  return "";
}

std::string DescribeCheckedBarriers(const Candidate& chosen) {
  return chosen.schedule.All<CheckBarriersStep>().empty()
             ? ""
             : "a group learns of a fault at the kernel's own barriers";
}

}  // namespace

extern const Transformation kCheckBarriers{.title = "checked barriers",
                                           .step = kSyntaxOf<CheckBarriersStep>,
                                           .refine = CheckAtBarriers,
                                           .describe = DescribeCheckedBarriers};

}  // namespace kernlift::schedule
