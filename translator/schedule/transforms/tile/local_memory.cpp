#include <algorithm>

#include "translator/ir/typing.h"
#include "translator/schedule/transforms/tile/tile_writer.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

class LocalBlock : TileWriter {
 public:
  LocalBlock(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled)
      : TileWriter(module, mapping, tiled, OutlineLoop(module, tiled)) {}

  void Write() {
    Locate();
    for (const Source& source : sources_) stages_.push_back(StageFor(source));
    Values items;
    ForEachItem([&](size_t x, size_t y) { items = items + Start(positions_[0][x], positions_[1][y]); });
    FinishStarting();
    const std::array<ValueId, 2> iterations =
        IterationsOfBlock(origin_, {code_.Number(tile_.cover[0]), code_.Number(tile_.cover[1])});
    const ValueId begin = iterations[0];
    const ValueId whole =
        code_.Binary(Op::kAnd, iterations[1], code_.Int(-static_cast<int32_t>(tile_.depth)));
    const auto item_values = std::ssize(items);

    // The next operands are on their way from global memory while these are being used.
    const Values last =
        code_.For({whole, tile_.depth, 1}, items + Fetch(begin), [&](ValueId done, const Values& now) {
          const ValueId first = code_.Add(begin, done);
          Stash({now.begin() + item_values, now.end()});
          const Values fetched = Fetch(code_.Plus(first, tile_.depth));
          const Values swept = Sweep(first, {code_.Number(tile_.depth), 1, tile_.unroll},
                                     {now.begin(), now.begin() + item_values});
          code_.Do(Op::kBarrier, {}, ir::kLocalFence);
          return swept + fetched;
        });
    Stash({last.begin() + item_values, last.end()});
    // A tile with several teams has long stages, and so many iterations left over.
    const auto unroll = static_cast<uint16_t>(tile_.teams > 1 ? Tile::kRun : 1);
    items = Sweep(code_.Add(begin, whole), {code_.Binary(Op::kSub, iterations[1], whole), 1, unroll},
                  {last.begin(), last.begin() + item_values});

    code_.When(computes_, [&] {
      ForEachItem(
          [&](size_t x, size_t y) { Finish(positions_[0][x], positions_[1][y], ItemAt(items, x, y)); });
    });
    Install();
  }

 private:
  // An operand's elements for `depth` iterations lie in local memory: a column for each position, and a row
  // for each iteration.
  struct Stage {
    const Source& source;
    ir::MemoryId memory{};
    uint32_t width = 1;
    uint32_t column_stride = 1;
    uint32_t row_stride = 1;
    // The first element that this work item copies, and how far each of its elements is from that one.
    ValueId column{};
    ValueId row{};
    std::vector<std::array<uint32_t, 2>> offsets;
  };

  uint32_t GroupSize() const { return tile_.GroupSize(); }
  // One wide read of local memory serves a run of a work item's items, or if it has too few, of iterations.
  uint32_t RunOf(size_t axis) const { return tile_.registers.at(axis) < Tile::kRun ? 1 : Tile::kRun; }
  uint32_t OffsetOf(size_t axis, uint32_t item) const {
    return item % RunOf(axis) + item / RunOf(axis) * RunOf(axis) * tile_.group.at(axis);
  }

  void Locate() {
    std::array<ValueId, 2> local{};
    for (size_t axis = 0; axis < 2; ++axis) {
      // The mask changes nothing, but tells the driver that sums of it cannot wrap.
      local.at(axis) =
          code_.Remainder(code_.Make(Op::kDeviceLocalId, ir::kI32, {}, axis), tile_.DeviceGroup().at(axis));
      origin_.at(axis) =
          code_.Times(code_.Make(Op::kDeviceGroupId, ir::kI32, {}, axis), tile_.cover.at(axis));
      first_.at(axis) = code_.Times(
          axis == 1 && tile_.teams > 1 ? code_.Remainder(local[1], tile_.group[1]) : local.at(axis),
          RunOf(axis));
      const ValueId position = code_.Add(origin_.at(axis), first_.at(axis));
      for (uint32_t item = 0; item < tile_.registers.at(axis); ++item) {
        positions_.at(axis).push_back(code_.Plus(position, OffsetOf(axis, item)));
      }
    }
    local_id_ = code_.Named(code_.Add(code_.Times(local[1], tile_.group[0]), local[0]), "member");
    computes_ = tile_.teams > 1 ? code_.Below(local[1], code_.Number(tile_.group[1])) : code_.Bool(true);
  }

  template <typename Visit>
  void ForEachItem(const Visit& visit) const {
    for (size_t y = 0; y < tile_.registers[1]; ++y) {
      for (size_t x = 0; x < tile_.registers[0]; ++x) visit(x, y);
    }
  }

  Values ItemAt(const Values& items, size_t x, size_t y) const {
    const auto first =
        items.begin() + static_cast<ptrdiff_t>((y * tile_.registers[0] + x) * item_types_.size());
    return {first, first + std::ssize(item_types_)};
  }

  // Neighbouring work items copy neighbouring elements of global memory.
  Stage StageFor(const Source& source) {
    Stage stage{.source = source, .width = source.is_uniform ? 1 : tile_.cover.at(source.axis)};
    const bool transposes = source.operand.runs_along_loop && stage.width > 1;
    // The padding spreads what is written or read at once over the banks, and keeps runs aligned.
    if (RunOf(source.axis) > 1 && stage.width > 1) {
      stage.row_stride = stage.width + (transposes ? Tile::kRun : 0);
    } else if (stage.width > 1) {
      stage.column_stride = tile_.depth + Tile::kRun / (SizeOf(ir::PrimitiveFor(source.type)) / 4);
    }
    stage.memory = AddMemory(module_.memories[source.memory].name + "_tile", ir::Space::kLocal, source.type,
                             std::max(stage.row_stride * tile_.depth, stage.column_stride * stage.width));
    const uint32_t run = transposes ? tile_.depth : stage.width;
    stage.column = transposes ? code_.Quotient(local_id_, run) : code_.Remainder(local_id_, run);
    stage.row = transposes ? code_.Remainder(local_id_, run) : code_.Quotient(local_id_, run);
    for (uint32_t element = 0; element < stage.width * tile_.depth; element += GroupSize()) {
      stage.offsets.push_back({element % run, element / run});
      if (transposes) std::swap(stage.offsets.back()[0], stage.offsets.back()[1]);
    }
    return stage;
  }

  ValueId PlaceOf(const Stage& stage, ValueId column, ValueId row) {
    return code_.Add(code_.Times(row, stage.row_stride), code_.Times(column, stage.column_stride));
  }

  Values Fetch(ValueId first) {
    Values fetched;
    for (const Stage& stage : stages_) {
      const Affine& form = stage.source.operand.index;
      const ValueId index = IndexOf(stage.source, code_.Add(origin_.at(stage.source.axis), stage.column),
                                    code_.Add(first, stage.row));
      for (const auto [column, row] : stage.offsets) {
        const ValueId offset = code_.Add(code_.Scale(code_.Number(column), form.axes[stage.source.axis]),
                                         code_.Scale(code_.Number(row), form.counter));
        fetched.push_back(LoadClamped(stage.source, code_.Add(index, offset)));
      }
    }
    return fetched;
  }

  void Stash(const Values& fetched) {
    auto next = fetched.begin();
    for (const Stage& stage : stages_) {
      const ValueId place = PlaceOf(stage, stage.column, stage.row);
      const uint32_t elements = stage.width * tile_.depth;
      code_.When(
          elements < GroupSize() ? code_.Below(local_id_, code_.Number(elements)) : code_.Bool(true), [&] {
            for (const auto [column, row] : stage.offsets) {
              code_.Do(Op::kStore,
                       {code_.Plus(place, row * stage.row_stride + column * stage.column_stride), *next++},
                       stage.memory);
            }
          });
    }
    code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  }

  // An operand in one iteration, for each of this work item's positions along its axis.
  Values Read(const Stage& stage, ValueId row) {
    const Source& source = stage.source;
    if (source.is_uniform) {
      return Values(tile_.registers.at(source.axis), code_.Make(Op::kLoad, source.type, {row}, stage.memory));
    }
    const ValueId place = PlaceOf(stage, first_.at(source.axis), row);
    Values values;
    for (uint32_t item = 0; item < tile_.registers.at(source.axis); ++item) {
      values.push_back(code_.Make(Op::kLoad, source.type,
                                  {code_.Plus(place, OffsetOf(source.axis, item) * stage.column_stride)},
                                  stage.memory));
    }
    return values;
  }

  // Runs the staged iterations from `first` on, for all of this work item's items.
  Values Sweep(ValueId first, const Writer::Range& rows, const Values& items) {
    const auto sweep = [&] { return SweepRows(first, rows, items); };
    return tile_.teams > 1 ? code_.If(computes_, sweep, [&] { return items; }) : sweep();
  }

  Values SweepRows(ValueId first, const Writer::Range& rows, const Values& items) {
    return code_.For(rows, items, [&](ValueId row, const Values& now) {
      std::vector<Values> read;
      read.reserve(stages_.size());
      for (const Stage& stage : stages_) read.push_back(Read(stage, row));
      Values next;
      ForEachItem([&](size_t x, size_t y) {
        Values operands;
        for (size_t i = 0; i < read.size(); ++i) operands.push_back(read[i][sources_[i].axis == 0 ? x : y]);
        Values item = ItemAt(now, x, y);
        Step(positions_[0][x], positions_[1][y], code_.Add(first, row), operands, item);
        next = next + item;
      });
      return next;
    });
  }

  // Along each axis: the group's first item, this work item's first within the group, and all of its items.
  std::array<ValueId, 2> origin_{};
  std::array<ValueId, 2> first_{};
  std::array<Values, 2> positions_;
  ValueId local_id_{};  // Its number within the group.
  ValueId computes_{};  // It is of the first team.
  std::vector<Stage> stages_;
};

}  // namespace

void TileInLocalMemory(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  LocalBlock(module, mapping, tiled).Write();
}

}  // namespace kernlift::schedule
