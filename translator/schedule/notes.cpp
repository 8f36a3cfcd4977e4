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

void DescribeLoops(const Specialisation& special, const LaunchAnalysis& launch, Notes& notes) {
  std::vector<std::string> loops;
  loops.reserve(special.unrolled.size() + special.hinted.size());
  for (const Unrolled& loop : special.unrolled) {
    loops.push_back(Format("all {} iterations of the loop{}", loop.trips, launch.Where(loop.test)));
  }
  for (const SpeculatedLoop& loop : special.hinted) {
    loops.push_back(Format("{} iteration{} at a time of the loop{}", loop.iterations,
                           loop.iterations == 1 ? "" : "s", launch.Where(loop.header)));
  }
  if (!loops.empty()) notes.unrolling.Apply(Join(std::exchange(loops, {}), "; "));
  for (const SpeculatedLoop& loop : special.run_ahead) {
    loops.push_back(Format("{} iterations of the loop{} load before {}", loop.iterations,
                           launch.Where(loop.header),
                           loop.stores_last ? "any of them stores" : "their tests are decided"));
  }
  if (!loops.empty()) notes.run_ahead.Apply(Join(std::exchange(loops, {}), "; "));
  for (const RowVectors& vectors : special.strips) {
    std::vector<std::string> rows;
    rows.reserve(vectors.rows.size());
    for (const RowVectors::Row& row : vectors.rows)
      rows.push_back(launch.survey.module.memories[row.memory].name);
    loops.push_back(Format("{} iterations of the loop{} move their elements of {} together", vectors.iterations,
                           launch.Where(vectors.test), Join(rows, ", ")));
  }
  if (!loops.empty()) notes.strips.Apply(Join(loops, "; "));
}

}  // namespace

void Note::Apply(std::string how) {
  is_applied = true;
  reason = std::move(how);
}

Notes::Notes(const LaunchAnalysis& launch) {
  const auto removed = std::ranges::count(launch.proven, true);
  proof.is_applied = removed > 0;
  proof.reason = launch.options.prove_checks
                     ? Format("{} of {} checks cannot fail in this launch", removed, launch.proven.size())
                     : kOff;
  if (launch.proven.empty()) proof.reason = "the kernel has no checks";
  permutation.reason = launch.options.permute ? launch.obstacle : std::string(kOff);
  if (permutation.reason.empty())
    permutation.reason = "no other order of the dimensions brings neighbours' accesses closer";
}

void Notes::Describe(const Schedule& schedule, const LaunchAnalysis& launch) {
  const analysis::Grid& grid = launch.ranges.grid;
  if (schedule.is_rearranged && schedule.layout.IsPermuted(grid)) {
    permutation.Apply(Format("neighbours run along {}, which keeps their accesses together",
                             NameOfAxis(schedule.layout, 0, grid)));
  }
  if (schedule.tile.is_cooperative) {
    terms.Apply(
        Format("{} work items compute the terms of the loop{} for each item, and one combines them in order",
               schedule.tile.teams, launch.Where(schedule.loop->tiled.test)));
  } else if (schedule.loop) {
    tiled.Apply(
        Format("{} x {} items share the operands of the loop{} through {} memory, {} iterations at a time",
               schedule.cover[0], schedule.cover[1], launch.Where(schedule.loop->tiled.test),
               schedule.tile.is_shared ? "local" : "private", schedule.tile.depth));
  }
  const uint32_t lanes =
      schedule.loop && launch.device.is_cpu ? schedule.tile.registers[0] : schedule.coarsening.lanes;
  if (lanes > 1) {
    const std::string axis = NameOfAxis(schedule.layout, schedule.coarsening.axis, grid);
    vectors.Apply(
        launch.device.is_cpu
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
  DescribeLoops(special, launch, *this);
}

std::vector<Note> Notes::InOrder() const {
  std::vector<Note> notes{proof, permutation, tiled, vectors, interior, unrolling, run_ahead, copies};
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
    case Kind::kLanes: return Format("{} lanes", schedule.coarsening.lanes);
    case Kind::kTiled: break;
  }
  if (!tile.is_shared) return "panels";
  if (tile.is_cooperative) return Format("terms of {} items, computed by {}", tile.group[0], tile.Members());
  return Format("tile of {} x {} work items with {} x {} items each{}", tile.group[0], tile.group[1],
                tile.registers[0], tile.registers[1],
                tile.teams > 1 ? Format(", fetched by {}", tile.Members()) : "");
}

}  // namespace kernlift::schedule
