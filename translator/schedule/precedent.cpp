#include "translator/schedule/precedent.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/schedule/nest/counted_loop.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

// Whether sums and products of the scalar lead only to accesses and checks outside all loops.
bool IsOffset(const analysis::Structure& kernel, ir::ScalarId scalar) {
  IdVector<ir::ValueId, bool> follows(kernel.function.values.size());
  bool escapes = false;
  for (const ir::BlockId id : kernel.cfg.order()) {
    const ir::Block& block = kernel.function.blocks[id];
    for (const ir::Instruction& instruction : block.instructions) {
      const Op op = instruction.op;
      if (op == Op::kScalar) follows[instruction.result()] = instruction.As<ir::ScalarId>() == scalar;
      if (std::ranges::none_of(instruction.operands,
                               [&](ir::ValueId value) -> bool { return follows[value]; }))
        continue;
      if (op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kBelow) {
        follows[instruction.result()] = true;
      } else {
        escapes |= op != Op::kLoad && op != Op::kStore && op != Op::kCheck;
      }
      escapes |= kernel.loops.Innermost(id) != kNo<ir::LoopId>;
    }
    ir::ForEachExitUse(block.terminator, [&](ir::ValueId value) { escapes |= follows[value]; });
  }
  return !escapes;
}

bool IsHarmless(const LaunchAnalysis& launch) { return launch.obstacle.empty() && !launch.MayFault(); }

// What a tile must fit, and what its shape is chosen by.
auto LimitsOf(const Target& target) {
  return std::tie(target.architecture.warp_size, target.compute_units, target.max_group_size,
                  target.max_group_extent, target.has_dedicated_local_memory, target.local_memory_bytes,
                  target.max_loop_iterations, target.has_ampere_ptx);
}

}  // namespace

std::shared_ptr<const Precedent> Precedent::Of(const Choice& choice) {
  const LaunchAnalysis& launch = *choice.launch;
  const analysis::Structure& kernel = launch.survey.kernel();
  if (!choice.chosen().shares_terms || !choice.producers.empty() || !IsHarmless(launch)) return nullptr;
  for (const ir::LoopId loop : kernel.loops.all().ids()) {
    if (!OnlyComputes(launch, loop)) return nullptr;
  }
  IdVector<ir::ScalarId, bool> is_offset;
  for (const ir::ScalarId scalar : launch.survey.module.scalars.ids())
    is_offset.Add(launch.survey.is_scalar_tracked[scalar] && IsOffset(kernel, scalar));
  if (std::ranges::count(is_offset, true) == 0) return nullptr;
  return std::make_shared<const Precedent>(choice, std::move(is_offset));
}

Precedent::Precedent(const Choice& choice, IdVector<ir::ScalarId, bool> is_offset)
    : launch_(choice.launch), plan_(choice.plan), is_offset_(std::move(is_offset)) {}

std::optional<LaunchPlan> Precedent::Follow(const Request& request) const {
  if (!DiffersOnlyInOffsets(request)) return std::nullopt;
  const auto launch = LaunchAnalysis::Of(launch_->survey_owner, request);
  if (!launch || !IsHarmless(**launch)) return std::nullopt;
  LaunchPlan plan = plan_;
  plan.buffers = (*launch)->buffers;
  plan.flaws = (*launch)->flaws;
  return plan;
}

bool Precedent::DiffersOnlyInOffsets(const Request& request) const {
  const LaunchFacts& own = launch_->facts;
  if (request.facts.ButForScalars() != own.ButForScalars() || request.options != launch_->options ||
      LimitsOf(request.target) != LimitsOf(launch_->target))
    return false;
  bool differs = false;
  for (const ir::ScalarId scalar : is_offset_.ids()) {
    if (!launch_->survey.is_scalar_tracked[scalar] ||
        request.facts.scalars.at(Index(scalar)) == own.scalars.at(Index(scalar)))
      continue;
    if (!is_offset_[scalar]) return false;
    differs = true;
  }
  return differs;
}

}  // namespace kernlift::schedule
