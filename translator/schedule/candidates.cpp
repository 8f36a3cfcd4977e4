#include "translator/schedule/candidates.h"

#include <algorithm>
#include <utility>

#include "translator/schedule/transforms/coarsen/coarsen.h"
#include "translator/schedule/base/capabilities.h"
#include "translator/schedule/cost/item_load.h"
#include "translator/schedule/cost/lane_price.h"
#include "translator/schedule/transforms/speculate/speculate.h"
#include "translator/schedule/transforms/unroll/unroll.h"
#include "translator/schedule/transforms/row_vectors/find.h"
#include "translator/schedule/transforms/tile/shapes.h"
#include "translator/schedule/transforms/vectorise/vectorise.h"

namespace kernlift::schedule {
namespace {

// Each look at the interior is an analysis of its own.
constexpr size_t kMaxSpecialisedValues = 2000;

constexpr const char* kOutbid = "a schedule without it is estimated to be as fast or faster";

// Whether the note's optimisation may be tried. If so, its reason is the one for finding nothing.
bool Allows(Note& note, bool is_on, const std::string& obstacle, const char* otherwise = kOutbid) {
  note.reason = !is_on ? std::string(kOff) : obstacle.empty() ? otherwise : obstacle;
  return is_on && obstacle.empty();
}

// What was found; or else null, and the reason is in the note.
template <typename Found>
Found* FoundOrNoted(std::variant<Found, std::string>& outcome, Note& note) {
  if (const auto* reason = std::get_if<std::string>(&outcome)) note.reason = *reason;
  return std::get_if<Found>(&outcome);
}

class Lister {
 public:
  Lister(const LaunchAnalysis& launch, const IdVector<ir::MemoryId, uint32_t>& capacities, bool may_fix_sizes,
         Notes& notes)
      : launch_(launch),
        survey_(launch.survey),
        facts_(launch.facts),
        device_(launch.device),
        options_(launch.options),
        capacities_(capacities),
        may_fix_sizes_(may_fix_sizes),
        notes_(notes) {}

  std::vector<Schedule> Run() {
    Specialise();
    OfferOneItemEach();
    const std::string obstacle = launch_.ObstacleToMerging();
    if (Allows(notes_.vectors, options_.vectorize,
               obstacle.empty() ? ObstacleToLanes(survey_, launch_.proven) : obstacle)) {
      device_.is_cpu ? OfferVectors() : OfferBundles();
    }
    if (Allows(notes_.tiled, options_.block, obstacle)) OfferTiles();
    return std::move(schedules_);
  }

 private:
  using Kind = Schedule::Kind;

  // Of the items that run the specialised code.
  const analysis::Ranges& SpecialRanges() const {
    return finest_->interior ? finest_->interior->ranges : launch_.ranges;
  }

  void Offer(Schedule schedule) {
    schedule.load = schedule.loop ? LoadOfTile(schedule, device_) : LoadOfItems(schedule, launch_);
    schedule.load.memory_bytes = launch_.memory_bytes;
    schedule.estimate = EstimateOf(schedule.load, device_);
    schedules_.push_back(std::move(schedule));
  }

  void Specialise() {
    std::string obstacle = survey_.uses_atomics ? launch_.obstacle : launch_.ObstacleToRewriting();
    if (obstacle.empty() && survey_.kernel().function.values.size() > kMaxSpecialisedValues) {
      obstacle = "the kernel is too large";
    }
    std::optional<analysis::Interior> interior;
    if (Allows(notes_.interior, options_.prove_checks, launch_.obstacle.empty() ? obstacle : launch_.obstacle,
               "the middle of the range is no simpler than its borders")) {
      interior = analysis::FindInterior(survey_, facts_, launch_.ranges);
    }
    if (interior) notes_.interior.reason = "it gains only in vectors or in unrolled loops, over long rows";
    Allows(notes_.run_ahead, options_.block,
           device_.is_cpu ? "a CPU predicts its way past a check" : obstacle,
           "no loop waits for memory behind a check");
    may_rewrite_loops_ = options_.block && obstacle.empty();
    if (obstacle.empty() && !may_fix_sizes_)
      obstacle = "the kernel is launched with too many different sizes";
    Allows(notes_.unrolling, options_.block, obstacle, "no loop is short, and as long for every work item");
    finest_ = Refine(std::move(interior));
    const Specialisation& special = finest_->special;
    if (!special.run_ahead.empty()) notes_.run_ahead.reason = kOutbid;
    if (!special.unrolled.empty() || !special.hinted.empty()) notes_.unrolling.reason = kOutbid;
  }

  std::shared_ptr<const Refinement> Refine(std::optional<analysis::Interior> interior) const {
    auto refinement = std::make_shared<Refinement>(Refinement{std::move(interior)});
    const analysis::Ranges& ranges = refinement->interior ? refinement->interior->ranges : launch_.ranges;
    Specialisation& special = refinement->special;
    if (refinement->interior) special.shortcuts = refinement->interior->shortcuts;
    if (!may_rewrite_loops_) return refinement;
    const double items_per_unit = launch_.Items() / device_.compute_units;
    if (!device_.is_cpu) special.run_ahead = FindRunAhead(survey_, ranges, launch_.proven, items_per_unit);
    if (may_fix_sizes_) FindUnrolling(survey_, ranges, facts_, device_.is_cpu, launch_.MayFault(), special);
    if (device_.is_cpu) return refinement;
    special.hinted = FindStarvedLoops(survey_, ranges, launch_.proven, items_per_unit);
    std::erase_if(special.hinted, [&](const SpeculatedLoop& loop) {
      return special.Unrolls(loop.header) ||
             std::ranges::count(special.run_ahead, loop.header, &SpeculatedLoop::header) > 0;
    });
    return refinement;
  }

  std::shared_ptr<const Refinement> RefinementFor(bool may_have_interior) const {
    return may_have_interior || !finest_->interior ? finest_ : Refine(std::nullopt);
  }

  void OfferOneItemEach() {
    const Schedule plain = Spread(Layout::OfDimensions(facts_), false);
    Offer(plain);
    const analysis::Grid& grid = launch_.ranges.grid;
    const bool may_permute = options_.permute && launch_.obstacle.empty();
    const Layout best =
        Layout::OfAxes(may_permute ? ByLocality(survey_, SpecialRanges()) : InUserOrder(grid), grid);
    if (best.IsPermuted(grid)) {
      notes_.permutation.reason = kOutbid;
      Offer(Spread(best, true));
    }
    if (!best.entries.empty())
      OfferStrips(best.IsPermuted(grid) ? Spread(best, true) : plain, best.entries[0].variable);
    // Without lanes, only the loops of a stencil repay a second copy of the kernel.
    const auto refinement = RefinementFor(!finest_->special.unrolled.empty() && !best.entries.empty() &&
                                          !RunsOn(best.entries[0].axis, kShortRow));
    if (refinement->special.empty()) return;
    Schedule unrolled = refinement->interior || best.IsPermuted(grid) ? Spread(best, true) : plain;
    unrolled.kind = Kind::kUnrolled;
    unrolled.refinement = refinement;
    Offer(std::move(unrolled));
  }

  // The loops that have row vectors get nothing else. A short one inside another gains more from being unrolled.
  void AddStrips(std::vector<RowVectors> strips, Specialisation& special) const {
    const ir::Loops& loops = survey_.kernel().loops;
    for (RowVectors& vectors : strips) {
      if (special.Unrolls(vectors.header) && loops[loops.Innermost(vectors.header)].parent != kNo<ir::LoopId>)
        continue;
      const auto is_same = [&](const auto& loop) { return loop.header == vectors.header; };
      std::erase_if(special.unrolled, is_same);
      std::erase_if(special.run_ahead, is_same);
      std::erase_if(special.hinted, is_same);
      special.strips.push_back(std::move(vectors));
    }
  }

  void OfferStrips(Schedule schedule, analysis::VariableId axis) {
    if (device_.is_cpu || !options_.block || !launch_.ObstacleToCopying().empty()) return;
    std::vector<RowVectors> strips = FindRowVectors(launch_, launch_.ranges, axis, may_fix_sizes_);
    if (strips.empty()) return;
    Refinement refinement = *RefinementFor(false);
    AddStrips(std::move(strips), refinement.special);
    if (refinement.special.strips.empty()) return;
    notes_.strips.reason = kOutbid;
    schedule.kind = Kind::kStrips;
    schedule.refinement = std::make_shared<const Refinement>(std::move(refinement));
    Offer(std::move(schedule));
  }

  Schedule Spread(const Layout& layout, bool is_rearranged) const {
    const Sizes range = layout.Range();
    return {is_rearranged ? Kind::kPermuted : Kind::kPlain, layout, is_rearranged, range, ChooseGroup(range)};
  }

  Sizes ChooseGroup(const Sizes& range) const {
    const Sizes named = SizesOf(facts_.local);
    if (survey_.observes_groups) return named;
    uint64_t limit = GroupLimit(facts_, device_);
    if (const uint64_t bytes = BytesIn(ir::Space::kPrivate, survey_, capacities_);
        device_.is_cpu && bytes > 0) {
      limit = std::min(limit, kGroupStackBytes / bytes);
    }
    const bool keeps_named = !facts_.local_is_derived && !launch_.obstacle.empty() &&
                             FitsDevice(named, facts_, device_) && named[0] * named[1] * named[2] <= limit;
    return keeps_named ? named : FreeGroup(range, limit, device_);
  }

  // Still without a group.
  Schedule InLanes(const Layout& layout, const Coarsening& coarsening) const {
    Schedule schedule{.kind = Kind::kLanes,
                      .layout = layout,
                      .is_rearranged = true,
                      .range = layout.Range(),
                      .refinement = RefinementFor(layout.HasGridAxes()),
                      .coarsening = coarsening};
    size_t& extent = schedule.range.at(coarsening.axis);
    extent = RoundUp(extent, size_t{coarsening.lanes} * coarsening.stride) / coarsening.lanes;
    return schedule;
  }

  void OfferVectors() {
    const uint32_t lanes = ChooseLanes(survey_.uses_doubles || survey_.uses_longs ? 2 : 1, device_);
    auto found = FindVectorLayout(survey_, SpecialRanges(), facts_, lanes, options_.permute);
    const Layout* layout = FoundOrNoted(found, notes_.vectors);
    if (layout == nullptr) return;
    Schedule schedule = InLanes(*layout, {lanes});
    schedule.coarsening.covers_border =
        schedule.refinement->interior && PaysInLanes(layout->entries[0].variable, survey_, launch_.ranges);
    schedule.coarsening.overlaps = layout->Range()[0] % lanes != 0 && MayRunTwice(survey_, launch_.ranges);
    // A group's work items run one after another: down a column, they use up the cache lines of a transposed
    // access.
    const Sizes& range = schedule.range;
    const Sizes span =
        IsTransposed(*layout, SpecialRanges()) ? Sizes{1, range[1], range[0] * range[2]} : range;
    schedule.group = FreeGroup(span, GroupLimit(facts_, device_), device_);
    if (span != range) schedule.group[2] = 1;
    Offer(std::move(schedule));
  }

  void OfferBundles() {
    auto found = FindBundlings(survey_, SpecialRanges(), finest_->special, facts_, device_, options_.permute);
    const auto* bundlings = FoundOrNoted(found, notes_.vectors);
    if (bundlings == nullptr) return;
    for (const CoarseGrid& grid : *bundlings) {
      Schedule schedule = InLanes(grid.layout, grid.coarsening);
      schedule.group = grid.group;
      schedule.kept_words = grid.kept_words;
      Offer(std::move(schedule));
    }
  }

  std::variant<std::vector<Tile>, std::string> FindTiles(const Demand& demand) const {
    if (device_.is_cpu && !options_.vectorize) return "it needs vectors, which are switched off";
    if (!device_.is_cpu && !device_.has_dedicated_local_memory)
      return "the device's local memory is no faster than its global memory";
    std::vector<Tile> tiles = ListTiles(demand, facts_, device_);
    if (tiles.empty()) return "the loop's values do not fit the device's registers and groups";
    return tiles;
  }

  // For the loops after a tiled one that walk along a row, as the second half of a normalisation does.
  std::shared_ptr<const Refinement> RefineAfter(const Tiling& blocked) const {
    const auto is_after = [&](ir::BlockId header) {
      return header != blocked.tiled.header &&
             survey_.kernel().cfg.Dominates(blocked.tiled.header, header);
    };
    Refinement refinement;
    for (const SpeculatedLoop& loop :
         FindRunAhead(survey_, launch_.ranges, launch_.proven, launch_.Items() / device_.compute_units)) {
      if (loop.stores_last && is_after(loop.header)) refinement.special.run_ahead.push_back(loop);
    }
    std::vector<RowVectors> strips =
        FindRowVectors(launch_, launch_.ranges, blocked.layout.entries[0].variable, may_fix_sizes_);
    std::erase_if(strips, [&](const RowVectors& vectors) { return !is_after(vectors.header); });
    AddStrips(std::move(strips), refinement.special);
    return std::make_shared<const Refinement>(std::move(refinement));
  }

  void OfferTiles() {
    auto found = FindTiledLoop(survey_, launch_.ranges, launch_.proven, launch_.words, device_.is_cpu, options_.permute);
    Tiling* candidate = FoundOrNoted(found, notes_.tiled);
    if (candidate == nullptr) return;
    const auto loop = std::make_shared<const Tiling>(std::move(*candidate));
    auto fitting = FindTiles(loop->demand);
    const auto* tiles = FoundOrNoted(fitting, notes_.tiled);
    if (tiles == nullptr) return;
    const auto refinement = device_.is_cpu ? nullptr : RefineAfter(*loop);
    for (const Tile& tile : *tiles) {
      Schedule schedule{.kind = Kind::kTiled,
                        .layout = loop->layout,
                        .is_rearranged = true,
                        .range = loop->layout.Range(),
                        .group = tile.DeviceGroup(),
                        .loop = loop,
                        .tile = tile,
                        .cover = ChooseCover(tile, loop->demand, device_)};
      // Each item of a work item has its own copy of those loops.
      if (tile.registers[0] * tile.registers[1] == 1) schedule.refinement = refinement;
      for (size_t axis = 0; axis < 2; ++axis) {
        const size_t cover = schedule.cover.at(axis);
        schedule.range.at(axis) = RoundUp(schedule.range.at(axis), cover) / cover * schedule.group.at(axis);
      }
      Offer(std::move(schedule));
    }
  }

  const LaunchAnalysis& launch_;
  const analysis::Survey& survey_;
  const LaunchFacts& facts_;
  const Target& device_;
  const Options& options_;
  const IdVector<ir::MemoryId, uint32_t>& capacities_;
  bool may_fix_sizes_;
  Notes& notes_;
  bool may_rewrite_loops_ = false;
  std::shared_ptr<const Refinement> finest_;  // With the interior, if there is one.
  std::vector<Schedule> schedules_;
};

}  // namespace

std::vector<Schedule> ListSchedules(const LaunchAnalysis& launch,
                                    const IdVector<ir::MemoryId, uint32_t>& capacities, bool may_fix_sizes,
                                    Notes& notes) {
  return Lister(launch, capacities, may_fix_sizes, notes).Run();
}

}  // namespace kernlift::schedule
