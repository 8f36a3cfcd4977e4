#include "translator/partition/slicer.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "translator/analysis/ranges.h"
#include "translator/partition/policies.h"
#include "translator/schedule/base/groups.h"
#include "translator/support/format.h"

namespace kernlift {
namespace partition {
namespace {

Slicing PlanSlices(const Program& program, const LaunchFacts& facts, const Target& target, const Room& room,
                   const SlicePrograms& programs) {
  const analysis::Survey& survey = *program.survey();
  if (GlobalAccesses(survey.module).empty()) return {.reason = "the kernel touches no array"};
  // Every slice must have the same groups, where the kernel or the user cares for them.
  LaunchFacts grouped = facts;
  if (survey.observes_groups) {
    const auto local = schedule::ObservedGroup(survey, facts, target);
    if (!local) return {.reason = local.errors().front().cause};
    grouped.local = *local;
    grouped.local_is_derived = false;
  } else if (facts.local_is_derived) {
    grouped.local = {1, 1, 1};
  }
  Partitioner partitioner(program, std::move(grouped), target, room, programs);
  if (partitioner.result().is_oversized) {
    PartitionToFit(partitioner);
  } else if (room.may_overlap) {
    PartitionToOverlap(partitioner);
  } else {
    partitioner.result().reason =
        "the data fits the device, and overlapping is switched off or would not help there";
  }
  return std::move(partitioner.result());
}

}  // namespace
}  // namespace partition

uint64_t Slicer::FewestBytes(const Target& target, const Room& room) {
  const uint64_t fitting = std::min(target.max_buffer_bytes, room.memory_bytes);
  // An array that is read and written travels twice.
  return room.may_overlap ? std::min(fitting, target.tuning.overlap.fewest_bytes / 2) : fitting;
}

std::shared_ptr<const Slicing> Slicer::Plan(const LaunchFacts& facts, const Target& target,
                                            const Room& room) {
  auto slicing = std::make_shared<Slicing>();
  try {
    *slicing =
        partition::PlanSlices(program_, facts, target, room,
                              [this](const partition::SliceRewrite& rewrite) { return ProgramFor(rewrite); });
  } catch (const std::logic_error& error) {
    slicing->reason = Format("a bug in Kernlift prevents it: {}", error.what());
  }
  return slicing;
}

std::shared_ptr<const Program> Slicer::ProgramFor(const partition::SliceRewrite& rewrite) {
  std::vector<int32_t> key = rewrite.shift_of_access;
  key.push_back(rewrite.dimension);
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Program>& program = slice_programs_[key];
  if (program) return program;
  return program = WithMoreScalars(program_.binding(),
                                   partition::RewriteForSlices(program_.survey()->module, rewrite));
}

}  // namespace kernlift
