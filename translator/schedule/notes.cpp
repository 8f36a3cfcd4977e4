#include "translator/schedule/notes.h"

#include <algorithm>
#include <utility>

#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

std::string NameOfAxis(const Layout& layout, size_t position, const analysis::Grid& grid) {
  const analysis::Axis& axis = layout.entries.at(position).axis;
  std::string name = Format("getGlobalId({})", axis.dimension);
  if (axis.stride > 1) name += Format(" / {}", axis.stride);
  if (axis.stride * axis.extent < grid.SizeOf(axis.dimension)) name += Format(" % {}", axis.extent);
  return name;
}

void DescribeLoops(const Specialisation& special, const Situation& situation, Notes& notes) {
  std::vector<std::string> loops;
  loops.reserve(special.unrolled.size() + special.hinted.size());
  for (const Unrolled& loop : special.unrolled) {
    loops.push_back(Format("all {} iterations of the loop{}", loop.trips, situation.Where(loop.test)));
  }
  for (const RunAhead& loop : special.hinted) {
    loops.push_back(Format("{} iteration{} at a time of the loop{}", loop.iterations,
                           loop.iterations == 1 ? "" : "s", situation.Where(loop.header)));
  }
  if (!loops.empty()) notes.unrolling.Apply(Join(std::exchange(loops, {}), "; "));
  for (const RunAhead& loop : special.run_ahead) {
    loops.push_back(Format("{} iterations of the loop{} load before {}", loop.iterations,
                           situation.Where(loop.header),
                           loop.stores_last ? "any of them stores" : "their tests are decided"));
  }
  if (!loops.empty()) notes.run_ahead.Apply(Join(std::exchange(loops, {}), "; "));
  for (const Strip& strip : special.strips) {
    std::vector<std::string> rows;
    rows.reserve(strip.rows.size());
    for (const Strip::Row& row : strip.rows)
      rows.push_back(situation.survey.module.memories[row.memory].name);
    loops.push_back(Format("{} iterations of the loop{} move their elements of {} together", strip.iterations,
                           situation.Where(strip.test), Join(rows, ", ")));
  }
  if (!loops.empty()) notes.strips.Apply(Join(loops, "; "));
}

}  // namespace

void Note::Apply(std::string how) {
  is_applied = true;
  reason = std::move(how);
}

Notes::Notes(const Situation& situation) {
  const auto removed = std::ranges::count(situation.proven, true);
  proof.is_applied = removed > 0;
  proof.reason = situation.options.prove_checks
                     ? Format("{} of {} checks cannot fail in this launch", removed, situation.proven.size())
                     : kOff;
  if (situation.proven.empty()) proof.reason = "the kernel has no checks";
  permutation.reason = situation.options.permute ? situation.obstacle : std::string(kOff);
  if (permutation.reason.empty())
    permutation.reason = "no other order of the dimensions brings neighbours' accesses closer";
}

void Notes::Describe(const Schedule& schedule, const Situation& situation) {
  const analysis::Grid& grid = situation.ranges.grid;
  if (schedule.is_rearranged && schedule.layout.IsPermuted(grid)) {
    permutation.Apply(Format("neighbours run along {}, which keeps their accesses together",
                             NameOfAxis(schedule.layout, 0, grid)));
  }
  if (schedule.tile.stages_terms) {
    terms.Apply(
        Format("{} work items compute the terms of the loop{} for each item, and one combines them in order",
               schedule.tile.crews, situation.Where(schedule.loop->blocking.test)));
  } else if (schedule.loop) {
    blocking.Apply(
        Format("{} x {} items share the operands of the loop{} through {} memory, {} iterations at a time",
               schedule.cover[0], schedule.cover[1], situation.Where(schedule.loop->blocking.test),
               schedule.tile.is_shared ? "local" : "private", schedule.tile.depth));
  }
  const uint32_t lanes =
      schedule.loop && situation.device.is_cpu ? schedule.tile.registers[0] : schedule.bundle.lanes;
  if (lanes > 1) {
    const std::string axis = NameOfAxis(schedule.layout, schedule.bundle.axis, grid);
    vectors.Apply(
        situation.device.is_cpu
            ? Format("{} neighbours along {} run in the lanes of a vector", lanes, axis)
            : Format("each work item runs {} items along {} in step, and reads once what they share", lanes,
                     axis));
  }
  if (!schedule.refinement) return;
  const Specialisation& special = schedule.refinement->special;
  if (schedule.refinement->interior) {
    interior.Apply(Format("items away from the borders skip {} of the kernel's conditions and clamps",
                          special.shortcuts.size()));
  }
  DescribeLoops(special, situation, *this);
}

std::vector<Note> Notes::InOrder() const {
  std::vector<Note> notes{proof, permutation, blocking, vectors, interior, unrolling, run_ahead, tallies};
  for (const Note& note : {strips, turning, streaming, terms, members, meetings}) {
    if (!note.reason.empty()) notes.push_back(note);
  }
  return notes;
}

std::string NameOf(const Schedule& schedule) {
  using Kind = Schedule::Kind;
  const Tile& tile = schedule.tile;
  switch (schedule.kind) {
    case Kind::kPlain: return "plain";
    case Kind::kPermuted: return "permuted";
    case Kind::kUnrolled: return "unrolled";
    case Kind::kStrips: return "strips";
    case Kind::kLanes: return Format("{} lanes", schedule.bundle.lanes);
    case Kind::kTiled: break;
  }
  if (!tile.is_shared) return "panels";
  if (tile.stages_terms) return Format("terms of {} items, computed by {}", tile.group[0], tile.Members());
  return Format("tile of {} x {} work items with {} x {} items each{}", tile.group[0], tile.group[1],
                tile.registers[0], tile.registers[1],
                tile.crews > 1 ? Format(", fetched by {}", tile.Members()) : "");
}

}  // namespace kernlift::schedule
