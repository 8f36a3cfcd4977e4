#include <algorithm>

#include "translator/ir/typing.h"
#include "translator/schedule/transforms/tile/staged_tile.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

class LocalBlock : StagedTile {
 public:
  using StagedTile::StagedTile;

  void Write() {
    Locate();
    for (const Source& source : sources_) stages_.push_back(StageFor(source));
    Values items;
    ForEachItem([&](size_t x, size_t y) { items = items + Start(positions_[0][x], positions_[1][y]); });
    FinishStarting();
    items = RunStages(items);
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
    Copy copy;
    ir::MemoryId memory{};
    uint32_t column_stride = 1;
    uint32_t row_stride = 1;
  };

  uint32_t RunOf(size_t axis) const { return tile_.HasRunsAlong(axis) ? Tile::kRun : 1; }
  uint32_t OffsetOf(size_t axis, uint32_t item) const {
    return item % RunOf(axis) + item / RunOf(axis) * RunOf(axis) * tile_.group.at(axis);
  }

  void Locate() {
    for (size_t axis = 0; axis < 2; ++axis) {
      first_.at(axis) = code_.Times(
          axis == 1 && tile_.teams > 1 ? code_.Remainder(local_[1], tile_.group[1]) : local_.at(axis),
          RunOf(axis));
      const ValueId position = code_.Add(origin_.at(axis), first_.at(axis));
      for (uint32_t item = 0; item < tile_.registers.at(axis); ++item) {
        positions_.at(axis).push_back(code_.Plus(position, OffsetOf(axis, item)));
      }
    }
    computes_ = tile_.teams > 1 ? code_.Below(local_[1], code_.Number(tile_.group[1])) : code_.Bool(true);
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

  Stage StageFor(const Source& source) {
    const uint32_t width = WidthOf(source);
    const bool is_along = source.operand.runs_along_loop && width > 1;
    const bool has_rows = tile_.HasRunsAlong(source.axis) || width == 1;
    const uint32_t words = SizeOf(ir::PrimitiveFor(source.type)) / 4;
    const uint32_t piece = source.operand.is_aligned && HoldsWords(source) ? Tile::kRun / words : 1;
    const uint32_t lanes = tile_.LanesOfCopy(source.axis, is_along, piece);
    // The lanes of a piece that is transposed go to different lines, which are a run of banks apart.
    Stage stage{CopyOf(source, lanes, lanes > 1 && is_along == has_rows ? 2 : UINT32_MAX)};
    // The padding spreads what is written or read at once over the banks, and keeps runs aligned.
    if (has_rows) {
      stage.row_stride = width + (is_along ? Tile::kRun : 0);
    } else {
      stage.column_stride = tile_.depth + Tile::kRun / words;
    }
    stage.memory = AddMemory(module_.memories[source.memory].name + "_tile", ir::Space::kLocal, source.type,
                             std::max(stage.row_stride * tile_.depth, stage.column_stride * width));
    return stage;
  }

  bool HoldsWords(const Source& source) const { return SizeOf(module_.memories[source.memory].element) >= 4; }

  ValueId PlaceOf(const Stage& stage, ValueId column, ValueId row) {
    return code_.Add(code_.Times(row, stage.row_stride), code_.Times(column, stage.column_stride));
  }

  Values Fetch(ValueId first) override {
    Values fetched;
    for (const Stage& stage : stages_) {
      const Copy& copy = stage.copy;
      const ir::Type type = copy.source.type;
      fetched = fetched + (copy.lanes > 1 ? FetchPieces(copy, first, type) : FetchElements(copy, first));
    }
    return fetched;
  }

  void Stash(const Values& fetched, std::optional<ValueId> /*left_over*/) override {
    auto next = fetched.begin();
    for (const Stage& stage : stages_) {
      const Copy& copy = stage.copy;
      const ValueId place = PlaceOf(stage, copy.position, copy.iteration);
      const uint32_t elements = WidthOf(copy.source) * tile_.depth;
      code_.When(
          elements < tile_.GroupSize() ? code_.Below(member_, code_.Number(elements)) : code_.Bool(true),
          [&] {
            for (const auto [column, row] : copy.Elements()) {
              code_.Do(Op::kStore,
                       {code_.Plus(place, row * stage.row_stride + column * stage.column_stride), *next++},
                       stage.memory);
            }
          });
    }
  }

  // An operand in one iteration, for each of this work item's positions along its axis.
  Values Read(const Stage& stage, ValueId row) {
    const Source& source = stage.copy.source;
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

  Values Sweep(ValueId first, std::optional<ValueId> left_over, const Values& items) override {
    // A tile with several teams has long stages, and so many iterations left over.
    const auto last_unroll = static_cast<uint16_t>(tile_.teams > 1 ? Tile::kRun : 1);
    const Writer::Range rows{left_over.value_or(code_.Number(tile_.depth)), 1,
                             left_over ? last_unroll : tile_.unroll};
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

  // Along each axis: this work item's first item within the group, and all of its items.
  std::array<ValueId, 2> first_{};
  std::array<Values, 2> positions_;
  ValueId computes_{};  // It is of the first team.
  std::vector<Stage> stages_;
};

}  // namespace

void TileInLocalMemory(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  LocalBlock(module, mapping, tiled).Write();
}

}  // namespace kernlift::schedule
