#include "translator/schedule/cost/item_load.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/row_updates.h"
#include "translator/schedule/cost/lane_price.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;
using ir::LoopId;

class ItemMeter {
 public:
  explicit ItemMeter(const LoopNest& nest)
      : nest_(nest),
        launch_(*nest.launch),
        costs_(launch_.target.costs),
        kernel_(launch_.survey.kernel()),
        ranges_(nest.ranges()),
        warp_(launch_.target.architecture.warp_size),
        lanes_(nest.coarsening.lanes) {
    for (const Layout::Entry& entry : nest.layout.entries) axes_.push_back(entry.variable);
    if (!nest.layout.HasGridAxes()) axes_ = InUserOrder(ranges_.grid);
    axes_.resize(2, kNo<VariableId>);
    for (size_t d = 0; d < 3; ++d) {
      const auto group_size = static_cast<double>(nest.group.at(d));
      load_.group_size *= group_size;
      load_.groups *= std::ceil(static_cast<double>(nest.range.at(d)) / group_size);
    }
  }

  Load OnCores() {
    const Price cycles = PriceAlong(axes_[0], launch_.survey, ranges_, costs_);
    // The items at the end of a row that fill no vector run alone.
    const auto row = static_cast<double>(nest_.layout.Range()[0]);
    const double alone = lanes_ == 1 ? row : nest_.coarsening.overlaps ? 0 : std::fmod(row, lanes_);
    const double vectors = std::ceil((row - alone) / lanes_);
    double each = (vectors * lanes_ * cycles.lane + alone * cycles.scalar) / std::ceil(row / lanes_);
    if (lanes_ == 1 && SuitsNarrowLanes()) each = costs_.items.narrow_lane_share * cycles.scalar;
    if (lanes_ == 1 && !nest_.is_specialised) each -= SavedAlongRows();
    // A loop that is gone no longer counts and tests, and a constant is no load.
    if (nest_.is_specialised) each *= 1 - costs_.items.left_in_loop;
    for (const analysis::Access& access : ranges_.accesses) {
      if (access.function != ir::kKernelFunction) continue;
      // A line serves the next iteration, or without a loop the next item.
      const LoopId loop = kernel_.loops.Innermost(access.block);
      const bool items_are_far = BytesAlong(access, axes_[0]) >= costs_.unit.line_bytes;
      const bool steps_are_far = loop == kNo<LoopId> || BytesAlong(access, ranges_.counters[loop].variable) >=
                                                            costs_.unit.line_bytes;
      if (steps_are_far && (items_are_far || RolledLoopOf(access.block) != kNo<LoopId>))
        each += costs_.items.line_cycles * FrequencyOf(access.block) * (items_are_far ? lanes_ : 1);
    }
    if (const double share = BorderShare(); share > 0) {
      const Price border = PriceAlong(axes_[0], launch_.survey, launch_.ranges, costs_);
      each += share * lanes_ * (nest_.coarsening.covers_border ? border.lane : border.scalar);
    }
    load_.slots = load_.group_size * each;
    return load_;
  }

  Load InWarps() {
    double slots = costs_.items.start_slots;
    for (const ir::BlockId block : kernel_.cfg.order()) slots += FrequencyOf(block) * SlotsOf(block);
    for (const analysis::Access& access : ranges_.accesses) {
      if (access.function != ir::kKernelFunction) continue;
      const double count = FrequencyOf(access.block) * CopiesOf(access) / RepeatsOf(access) / PieceOf(access);
      slots += count;
      Touch(access, count);
      if (access.reads()) Wait(access);
    }
    for (const auto& [loop, waits] : waits_) load_.waits += waits;
    load_.slots = Warps() * slots;
    load_.cycles = costs_.items.cycles_per_slot * slots +
                   lanes_ * PriceAlong(axes_[0], launch_.survey, ranges_, costs_).stalls;
    load_.registers = lanes_ * (1 + nest_.kept_words);
    if (const double share = BorderShare(); share > 0) {
      const double border_slots = lanes_ * Work(launch_.survey, launch_.ranges);
      load_.slots += share * Warps() * border_slots;
      load_.longest_cycles = costs_.items.cycles_per_slot * border_slots;
    }
    return load_;
  }

 private:
  double Warps() const { return std::ceil(load_.group_size / warp_); }
  double FrequencyOf(ir::BlockId block) const { return Frequency(block, launch_.survey, ranges_); }

  // The items that run in step along one of the layout's axes: in a vector, or in all coarsened work items of
  // a warp.
  double StepAlong(size_t position) const {
    const double lanes = position == nest_.coarsening.axis ? lanes_ : 1;
    if (!launch_.target.architecture.HasWarps() || position > 1) return lanes;
    const double row = std::min(warp_, static_cast<double>(nest_.group[0]));
    if (position == 1) return lanes * std::min(warp_ / row, static_cast<double>(nest_.group[1]));
    return lanes * std::max(row, static_cast<double>(nest_.coarsening.stride));
  }

  // Of those steps, the ones that run the kernel as written since one of their items is outside the interior.
  double BorderShare() const {
    if (!nest_.interior) return 0;
    double inside = 1;
    for (size_t position = 0; position < nest_.layout.entries.size(); ++position) {
      const auto& [axis, variable] = nest_.layout.entries[position];
      const auto& [low, high] = nest_.interior->box.at(Index(variable));
      const double step = StepAlong(position);
      const double steps = std::ceil(static_cast<double>(axis.extent) / step);
      const double end = high + 1 == axis.extent ? steps : std::floor(static_cast<double>(high + 1) / step);
      inside *= std::max(0.0, end - std::ceil(static_cast<double>(low) / step)) / steps;
    }
    return 1 - inside;
  }

  double BytesAlong(const analysis::Access& access, VariableId variable) const {
    return static_cast<double>(analysis::Magnitude(access.index.CoefficientOf(variable)) *
                               SizeOf(launch_.survey.module.memories[access.memory()].element));
  }

  bool IsRegular(ir::ValueId value) const {
    const std::optional<analysis::Linear>& form = ranges_.forms[value];
    return form && ranges_.IsRegular(*form);
  }

  // The innermost loop around the block that stays a loop.
  LoopId RolledLoopOf(ir::BlockId block) const {
    LoopId loop = kernel_.loops.Innermost(block);
    while (nest_.Unrolls(loop)) loop = kernel_.loops[loop].parent;
    return loop;
  }

  // Straight code on neighbouring bytes or shorts. A CPU's driver vectorises it without
  // widening the elements to ints, and unpicks the channels of a pixel with shuffles.
  bool SuitsNarrowLanes() const {
    constexpr double kPixelBytes = 8;
    const auto is_plain = [&](const ir::Instruction& instruction) {
      const bool saturates = instruction.op == ir::Op::kConvert &&
                             kernel_.function.values[instruction.operands[0]].type.IsFloat();
      return !saturates && PriceOf(instruction, kernel_, ranges_, costs_).scalar <= 1;
    };
    const auto is_narrow = [&](const analysis::Access& access) {
      return launch_.survey.module.memories[access.memory()].element < Primitive::kInt &&
             ranges_.IsRegular(access.index) && BytesAlong(access, axes_[0]) <= kPixelBytes;
    };
    if (nest_.range[0] % nest_.group[0] != 0 &&
        nest_.range[0] < costs_.items.narrow_lane_groups * nest_.group[0])
      return false;
    return !nest_.is_rearranged && InUserOrder(ranges_.grid).size() <= nest_.layout.entries.size() &&
           kernel_.cfg.order().size() == 1 && !launch_.MayFault() &&
           std::ranges::all_of(kernel_.function.blocks[ir::kEntryBlock].instructions, is_plain) &&
           std::ranges::all_of(ranges_.accesses, is_narrow);
  }

  // Whether a CPU's driver runs the iterations of an innermost loop in vectors: they are many, do not rest on
  // one another but for a reduction, and walk through neighbouring elements.
  bool SuitsRowLanes(LoopId loop) const {
    const analysis::Counter& counter = ranges_.counters[loop];
    const ir::Loop& own = kernel_.loops[loop];
    if (!counter.count || own.blocks.size() > 2 ||
        TypicalTrips(counter, ranges_.grid) < costs_.items.row_lane_trips)
      return false;
    const std::vector<ir::ValueId>& carried = kernel_.function.blocks[own.header].parameters;
    // Where neighbours read the same elements or adjacent ones, lanes of items do better.
    const bool has_own_row = std::ranges::any_of(ranges_.accesses, [&](const analysis::Access& access) {
      return access.function == ir::kKernelFunction && kernel_.loops.Contains(loop, access.block) &&
             access.index.CoefficientOf(counter.variable) != 0 &&
             analysis::Magnitude(access.index.CoefficientOf(axes_[0])) > 1;
    });
    for (size_t i = 0; i < carried.size(); ++i) {
      if (!IsRegular(carried[i]) && !(has_own_row && IsReduction(kernel_, loop, i))) return false;
    }
    const auto is_call = [](const ir::Instruction& instruction) {
      return instruction.op == ir::Op::kRem ||
             (instruction.op == ir::Op::kMath && instruction.As<ir::MathFunction>() > ir::MathFunction::kFma);
    };
    const auto is_straight = [&](ir::BlockId block) {
      return launch_.survey.ChecksIn(block, launch_.proven).empty() &&
             std::ranges::none_of(kernel_.function.blocks[block].instructions, is_call);
    };
    const auto walks = [&](const analysis::Access& access) {
      if (access.function != ir::kKernelFunction || !kernel_.loops.Contains(loop, access.block)) return true;
      const bool is_updated = access.reads() && launch_.survey.is_written[access.memory()];
      return ranges_.IsRegular(access.index) &&
             analysis::Magnitude(access.index.CoefficientOf(counter.variable)) <= 1 &&
             (!is_updated || RowUpdateOf(launch_.survey, ranges_, loop) == RowUpdate::kAlone);
    };
    return std::ranges::all_of(own.blocks, is_straight) && std::ranges::all_of(ranges_.accesses, walks);
  }

  // The cycles that those vectors save an item.
  double SavedAlongRows() const {
    double saved = 0;
    for (const LoopId loop : kernel_.loops.all().ids()) {
      if (!SuitsRowLanes(loop)) continue;
      const double share = 1 - (costs_.items.lost_trips / TypicalTrips(ranges_.counters[loop], ranges_.grid));
      for (const ir::BlockId block : kernel_.loops[loop].blocks) {
        for (const ir::Instruction& instruction : kernel_.function.blocks[block].instructions) {
          const Price price = PriceOf(instruction, kernel_, ranges_, costs_);
          saved += share * FrequencyOf(block) * (price.scalar - price.lane);
        }
      }
    }
    return saved;
  }

  // Whether the value is an int that follows from the ids and counters, or compares two.
  bool IsBookkeeping(const ir::Instruction& instruction) const {
    if (!ir::IsPure(instruction.op)) return false;
    const auto is_regular = [&](ir::ValueId value) { return IsRegular(value); };
    return ir::IsComparison(instruction.op) ? std::ranges::all_of(instruction.operands, is_regular)
                                            : is_regular(instruction.result());
  }

  // But for its accesses.
  double SlotsOf(ir::BlockId block) const {
    const LoopId loop = kernel_.loops.Innermost(block);
    const double left = loop == kNo<LoopId>   ? 1
                        : nest_.Unrolls(loop) ? costs_.items.left_unrolled
                                              : costs_.items.left_in_loop;
    double slots = lanes_ * costs_.items.check_slots *
                   static_cast<double>(launch_.survey.ChecksIn(block, launch_.proven).size());
    for (const ir::Instruction& instruction : kernel_.function.blocks[block].instructions) {
      if (ir::IsAccess(instruction.op) || instruction.op == ir::Op::kBelow) continue;
      slots += PriceOf(instruction, kernel_, ranges_, costs_).slots *
               (IsBookkeeping(instruction) ? left * (1 + costs_.items.left_in_lane * (lanes_ - 1)) : lanes_);
    }
    return slots;
  }

  // How many iterations one load serves, since it is made before their loop.
  double RepeatsOf(const analysis::Access& access) const {
    const LoopId loop = RolledLoopOf(access.block);
    const bool is_hoisted = loop != kNo<LoopId> && !launch_.survey.is_written[access.memory()] &&
                            ranges_.IsRegular(access.index) &&
                            BytesAlong(access, ranges_.counters[loop].variable) == 0;
    return is_hoisted ? TypicalTrips(ranges_.counters[loop], ranges_.grid) : 1;
  }

  // How many iterations one access serves, where it is a vector along the loop.
  double PieceOf(const analysis::Access& access) const {
    const LoopForm& form = nest_.FormOf(kernel_.loops.Innermost(access.block));
    if (!form.vector_accesses.contains(access.instruction)) return 1;
    const size_t bytes = SizeOf(launch_.survey.module.memories[access.memory()].element);
    return static_cast<double>(
        std::min<size_t>(std::bit_floor(form.vector_iterations), ir::Memory::kPieceBytes / bytes));
  }

  // How often a coarsening makes an access that one item makes once.
  double CopiesOf(const analysis::Access& access) const {
    const double apart = BytesAlong(access, axes_.at(nest_.coarsening.axis)) * nest_.coarsening.stride;
    if (access.writes() || !ranges_.IsRegular(access.index)) return lanes_;
    if (apart == 0) return 1;
    // Windows that an unrolled loop slides along the coarsening's axis overlap.
    for (LoopId loop = kernel_.loops.Innermost(access.block); nest_.Unrolls(loop);
         loop = kernel_.loops[loop].parent) {
      const analysis::Counter& counter = ranges_.counters[loop];
      if (BytesAlong(access, counter.variable) == apart)
        return 1 + (lanes_ - 1) / TypicalTrips(counter, ranges_.grid);
    }
    return lanes_;
  }

  // The pieces of memory of a given size that a block of items touches at once.
  double Pieces(const analysis::Access& access, double piece, double items) const {
    const double row = std::min({static_cast<double>(nest_.group[0]), items,
                                 axes_[0] == kNo<VariableId>
                                     ? 1.0
                                     : static_cast<double>(ranges_.grid.axes()[Index(axes_[0])].extent)});
    const auto along = [&](size_t axis, double count) {
      const analysis::Wide bytes = ranges_.StrideAlong(access.index, axes_[axis]) *
                                   SizeOf(launch_.survey.module.memories[access.memory()].element);
      return std::clamp(count * static_cast<double>(bytes) / piece, 1.0, std::max(count, 1.0));
    };
    const double regular = along(0, row) * along(1, items / row);
    // An index that is clamped or loaded is taken to keep neighbours near each other.
    return ranges_.IsRegular(access.index) ? regular : std::max(regular, items * 4 / piece);
  }

  // Whether the access reads a row that the loop updates, in an order that is left to the driver.
  bool MeetsOwnStores(const analysis::Access& access, LoopId loop) const {
    return access.reads() && launch_.survey.is_written[access.memory()] && !nest_.Unrolls(loop) &&
           !nest_.FormOf(loop).orders_stores &&
           RowUpdateOf(launch_.survey, ranges_, loop) != RowUpdate::kNone;
  }

  // The share of a loop's accesses that reach a new sector.
  double NoveltyOf(const analysis::Access& access, LoopId loop) const {
    if (loop == kNo<LoopId> || !ranges_.IsRegular(access.index) || MeetsOwnStores(access, loop)) return 1;
    return std::min(1.0, BytesAlong(access, ranges_.counters[loop].variable) / costs_.unit.sector_bytes);
  }

  void Touch(const analysis::Access& access, double count) {
    load_.accesses += count * Warps() * Pieces(access, costs_.unit.line_bytes, warp_);
    const double sectors = access.writes() ? Warps() * Pieces(access, costs_.unit.sector_bytes, warp_)
                                           : Pieces(access, costs_.unit.sector_bytes, load_.group_size);
    // Every store goes on to the shared cache.
    const double novelty =
        access.writes()
            ? 1
            : std::min(1.0, PieceOf(access) * NoveltyOf(access, kernel_.loops.Innermost(access.block)));
    load_.cache_bytes += count * sectors * costs_.unit.sector_bytes * novelty;
  }

  // The iterations of a loop whose loads are in flight together.
  double AheadOf(const analysis::Access& access, LoopId loop) const {
    const ir::Loop& blocks = kernel_.loops[loop];
    const LoopForm& form = nest_.FormOf(loop);
    if (form.iterations_ahead > 0) return form.iterations_ahead;
    const bool is_straight = std::ranges::all_of(blocks.blocks, [&](ir::BlockId block) {
      return kernel_.loops.Innermost(block) == loop && launch_.survey.ChecksIn(block, launch_.proven).empty();
    });
    if (form.vector_iterations > 0 && (is_straight || form.vector_accesses.contains(access.instruction)))
      return form.vector_iterations;
    return is_straight && ranges_.counters[loop].count ? costs_.items.usual_ahead : 1;
  }

  // The loads of one loop, or of the code outside all, wait together.
  void Wait(const analysis::Access& access) {
    const LoopId loop = RolledLoopOf(access.block);
    double waits = 1;
    if (loop != kNo<LoopId>) {
      const double iterations = FrequencyOf(kernel_.loops[loop].header);
      waits = std::max(1.0, iterations * std::min(1 / AheadOf(access, loop), NoveltyOf(access, loop)));
    }
    waits_[loop] = std::max(waits_[loop], waits);
  }

  const LoopNest& nest_;
  const LaunchAnalysis& launch_;
  const Costs& costs_;
  const analysis::Structure& kernel_;
  const analysis::Ranges& ranges_;
  double warp_;
  double lanes_;
  std::vector<VariableId> axes_;  // The two along which the device's neighbours run.
  std::map<LoopId, double> waits_;
  Load load_;
};

}  // namespace

Load LoadOfItems(const LoopNest& nest) {
  ItemMeter meter(nest);
  return nest.launch->target.architecture.HasWarps() ? meter.InWarps() : meter.OnCores();
}

}  // namespace kernlift::schedule
