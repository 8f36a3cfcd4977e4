#include "translator/partition/slicing.h"

#include <stdexcept>
#include <utility>

#include "translator/partition/slice_rewrite.h"
#include "translator/partition/plan_slices.h"
#include "translator/analysis/ranges.h"
#include "translator/schedule/base/groups.h"
#include "translator/support/format.h"

namespace kernlift {

LaunchFacts Slicing::FactsOf(const RangeSlice& slice, LaunchFacts whole) const {
  whole.global.at(dimension) = slice.extent;
  whole.local = local;
  whole.local_is_derived = local_is_derived;
  whole.scalars.insert(whole.scalars.end(), slice.scalars.begin(), slice.scalars.end());
  for (size_t i = 0; i < slice.windows.size(); ++i) whole.buffer_lengths.at(i) = LengthOf(slice.windows[i]);
  return whole;
}

uint64_t Slicer::FewestBytes(const Target& target, const Room& room) {
  return partition::FewestBytesToSlice(target, room);
}

std::shared_ptr<const Slicing> Slicer::Plan(const LaunchFacts& facts, const Target& target,
                                            const Room& room) {
  auto slicing = std::make_shared<Slicing>();
  try {
    *slicing = partition::PlanSlices(program_, facts, target, room,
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
  return program = WithMoreScalars(program_.binding(), partition::RewriteForSlices(program_.survey()->module, rewrite));
}

}  // namespace kernlift
