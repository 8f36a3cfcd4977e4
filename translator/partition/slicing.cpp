#include "translator/partition/slicing.h"

#include <stdexcept>
#include <utility>

#include "translator/partition/slice_rewrite.h"
#include "translator/partition/plan_slices.h"
#include "translator/schedule/planner.h"
#include "translator/support/format.h"

namespace kernlift {
namespace {

constexpr size_t kRememberedSlicings = 8;

}  // namespace

LaunchFacts Slicing::FactsOf(const RangeSlice& slice, LaunchFacts whole) const {
  whole.global.at(dimension) = slice.extent;
  whole.local = local;
  whole.local_is_derived = local_is_derived;
  whole.scalars.insert(whole.scalars.end(), slice.scalars.begin(), slice.scalars.end());
  for (size_t i = 0; i < slice.windows.size(); ++i) whole.buffer_lengths.at(i) = LengthOf(slice.windows[i]);
  return whole;
}

uint64_t Slicer::FewestBytes(const Target& device, const Room& room) {
  return partition::FewestBytesToSlice(device, room);
}

std::shared_ptr<const Slicing> Slicer::Recall(const LaunchFacts& facts, const Target& device,
                                              const Room& room) {
  const LaunchFacts relevant = program_.Relevant(facts);
  const std::scoped_lock lock(mutex_);
  for (const Recent& recent : recent_) {
    if (recent.room == room && recent.facts == relevant && recent.device == device) return recent.slicing;
  }
  return nullptr;
}

std::shared_ptr<const Slicing> Slicer::Plan(const LaunchFacts& facts, const Target& device,
                                            const Room& room) {
  LaunchFacts relevant = program_.Relevant(facts);
  auto slicing = std::make_shared<Slicing>();
  try {
    *slicing = partition::PlanSlices(program_, relevant, device, room,
                                    [this](const partition::SliceRewrite& rewrite) { return ProgramFor(rewrite); });
  } catch (const std::logic_error& error) {
    slicing->reason = Format("a bug in Kernlift prevents it: {}", error.what());
  }
  const std::scoped_lock lock(mutex_);
  if (recent_.size() == kRememberedSlicings) recent_.pop_back();
  recent_.push_front({std::move(relevant), device, room, slicing});
  return slicing;
}

std::shared_ptr<const Program> Slicer::ProgramFor(const partition::SliceRewrite& rewrite) {
  std::vector<int32_t> key = rewrite.shift_of_access;
  key.push_back(rewrite.dimension);
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Program>& program = slice_programs_[key];
  if (program) return program;
  return program = WithMoreScalars(program_.binding(), partition::RewriteForSlices(program_.subject().module, rewrite));
}

}  // namespace kernlift
