// A tile on tensor cores. The 32 work items of a warp hold a matrix together, as 8 quads of 4. Of a result of
// 16 rows by 8 columns, a quad holds two rows that are 8 apart, and each of its work items two neighbouring
// columns. Here rows run along the second axis and columns along the first. An operand lies in local memory
// as it does in global memory, two halves to a word, and the warp reads it in squares of 16 by 16.

#include <algorithm>

#include "translator/schedule/transforms/tile/staged_tile.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

class TensorBlock : StagedTile {
 public:
  using StagedTile::StagedTile;

  void Write() {
    KL_INVARIANT(tile_.depth % kSquare == 0 && tile_.group[0] == kQuads * kQuadSize);
    const uint32_t width = kQuadSize * tile_.registers[0];
    corner_ = {code_.Times(code_.Remainder(local_[1], tile_.cover[0] / width), width),
               code_.Times(code_.Quotient(local_[1], tile_.cover[0] / width), kQuads * tile_.registers[1])};
    for (const size_t axis : {0, 1})
      panels_.push_back(PanelFor(*std::ranges::find(sources_, axis, &Source::axis)));
    Values sums;
    ForEachItem([&](ValueId x, ValueId y) { sums.push_back(Start(x, y)[0]); });
    sums = RunStages(sums);
    auto sum = sums.begin();
    ForEachItem([&](ValueId x, ValueId y) { Finish(x, y, {*sum++}); });
    Install();
  }

 private:
  static constexpr uint32_t kQuads = 8;
  static constexpr uint32_t kQuadSize = 4;
  static constexpr uint32_t kSquare = 16;
  static constexpr ir::Type kSums{ir::Kind::kF32, 4};
  static constexpr ir::Type kFragments{ir::Kind::kI32, 4};

  // An operand's stage in local memory: lines of neighbouring elements.
  struct Panel {
    bool HasPieces() const { return copy.lanes > 2; }
    // In words, for an even number of elements along the line.
    uint32_t Distance(const Offset& offset) const {
      const auto [position, iteration] = offset;
      return copy.is_along_loop ? position * line_words + iteration / 2
                                : iteration * line_words + position / 2;
    }

    Copy copy;
    uint32_t line_words = 0;
    ir::MemoryId memory{};
  };

  // By fragments, each of which starts at an even column and row of this work item's.
  template <typename Visit>
  void ForEachFragment(const Visit& visit) const {
    for (uint32_t row = 0; row < tile_.registers[1]; row += 2) {
      for (uint32_t column = 0; column < tile_.registers[0]; column += 2) visit(column, row);
    }
  }

  template <typename Visit>
  void ForEachItem(const Visit& visit) {
    const ValueId x =
        code_.Add(code_.Add(origin_[0], corner_[0]), code_.Times(code_.Remainder(local_[0], kQuadSize), 2));
    const ValueId y = code_.Add(code_.Add(origin_[1], corner_[1]), code_.Quotient(local_[0], kQuadSize));
    ForEachFragment([&](uint32_t column, uint32_t row) {
      for (uint32_t lane = 0; lane < kSums.lanes; ++lane) {
        const ValueId own_x = code_.Plus(x, kQuadSize * column + lane % 2);
        visit(own_x, code_.Plus(y, kQuads * (row + lane / 2)));
      }
    });
  }

  // The padding puts the eight lines that are read at once in different banks.
  Panel PanelFor(const Source& source) {
    const ir::Memory& array = module_.memories[source.memory];
    const bool has_pieces = source.operand.is_aligned && SizeOf(array.element) == 2;
    Panel panel{CopyOf(source, has_pieces ? 2 * Tile::kRun : 2)};
    const uint32_t length = panel.copy.is_along_loop ? tile_.depth : WidthOf(source);
    panel.line_words = length / 2 + Tile::kRun;
    panel.memory = AddMemory(array.name + "_pairs", ir::Space::kLocal, ir::kI32,
                             WidthOf(source) * tile_.depth / length * panel.line_words);
    return panel;
  }

  ValueId PlaceOf(const Panel& panel, ValueId position, ValueId iteration) {
    const bool is_along = panel.copy.is_along_loop;
    const ValueId line = code_.Times(is_along ? position : iteration, panel.line_words);
    return code_.Add(line, code_.Quotient(is_along ? iteration : position, 2));
  }

  // Words if they come in pieces, or else halves.
  Values Fetch(ValueId first) override {
    Values fetched;
    for (const Panel& panel : panels_)
      fetched = fetched + (panel.HasPieces() ? FetchPieces(panel.copy, first, ir::kI32)
                                             : FetchElements(panel.copy, first));
    return fetched;
  }

  // Both operands are zero after the last iteration, since what was read there may be a NaN.
  void Stash(const Values& fetched, std::optional<ValueId> left_over) override {
    auto next = fetched.begin();
    for (const Panel& panel : panels_) {
      const ValueId place = PlaceOf(panel, panel.copy.position, panel.copy.iteration);
      const auto mask = [&](const Offset& element, int32_t bits) {
        const ValueId counts =
            code_.Compare(Op::kLt, code_.Plus(panel.copy.iteration, element[1]), *left_over);
        return code_.Select(counts, code_.Int(bits), code_.Int(0));
      };
      const std::vector<Offset> elements = panel.copy.Elements();
      for (size_t i = 0; i < elements.size(); i += 2) {
        ValueId word = *next++;
        if (!panel.HasPieces()) {
          const ValueId low = code_.Remainder(word, 1 << 16);
          word = code_.Binary(Op::kOr, low, code_.Times(*next++, 1 << 16));
        }
        if (left_over) {
          const ValueId low = mask(elements[i], 0xFFFF);
          word = code_.Binary(Op::kAnd, word, code_.Binary(Op::kOr, low, mask(elements[i + 1], ~0xFFFF)));
        }
        code_.Do(Op::kStore, {code_.Plus(place, panel.Distance(elements[i])), word}, panel.memory);
      }
    }
  }

  // The warp's squares of a panel in 16 iterations. Each is four matrices of 8 by 8, in the order that `mma`
  // takes them: the left operand's go through the rows first, and the right one's through the iterations.
  Values Read(size_t axis, ValueId iteration, uint32_t positions) {
    const Panel& panel = panels_[axis];
    const bool is_along = panel.copy.is_along_loop;
    // Eight work items in a row name the lines of one matrix.
    std::array<ValueId, 2> start{code_.Binary(Op::kAnd, local_[0], code_.Int(8)),
                                 code_.Times(code_.Quotient(local_[0], 16), 8)};
    if (axis == 0) std::swap(start[0], start[1]);
    ValueId& line = start.at(is_along ? 0 : 1);
    line = code_.Add(line, code_.Remainder(local_[0], 8));
    const ValueId own = PlaceOf(panel, code_.Add(corner_.at(axis), start[0]), start[1]);
    const ValueId place = code_.Add(own, code_.Times(code_.Quotient(iteration, 2), panel.Distance({0, 2})));
    Values squares;
    for (uint32_t position = 0; position < positions; position += kSquare) {
      squares.push_back(code_.Make(is_along ? Op::kLoadFragments : Op::kLoadTransposedFragments, kFragments,
                                   {code_.Plus(place, panel.Distance({position, 0}))}, panel.memory));
    }
    return squares;
  }

  Values Sweep(ValueId /*first*/, std::optional<ValueId> left_over, const Values& start) override {
    const auto unroll = static_cast<uint16_t>(left_over ? 1 : tile_.depth / kSquare);
    const Writer::Range iterations{left_over.value_or(code_.Number(tile_.depth)), kSquare, unroll};
    return code_.For(iterations, start, [&](ValueId iteration, Values sums) {
      const Values rows = Read(1, iteration, kQuads * tile_.registers[1]);
      const Values columns = Read(0, iteration, kQuadSize * tile_.registers[0]);
      auto sum = sums.begin();
      ForEachFragment([&](uint32_t column, uint32_t row) {
        const auto word = [&](uint32_t lane) {
          return code_.Make(Op::kExtract, ir::kI32, {columns[column / 4]}, column % 4 + lane);
        };
        const ValueId right = code_.Make(Op::kPack, {ir::Kind::kI32, 2}, {word(0), word(1)});
        const ValueId before = code_.Make(Op::kPack, kSums, {sum[0], sum[1], sum[2], sum[3]});
        const ValueId after = code_.Make(Op::kMultiplyFragments, kSums, {rows[row / 2], right, before});
        for (uint32_t lane = 0; lane < kSums.lanes; ++lane)
          *sum++ = code_.Make(Op::kExtract, ir::kF32, {after}, lane);
      });
      return sums;
    });
  }

  std::array<ValueId, 2> corner_{};  // The warp's first item within the group.
  std::vector<Panel> panels_;        // By axis.
};

}  // namespace

void TileOnTensorCores(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  TensorBlock(module, mapping, tiled).Write();
}

}  // namespace kernlift::schedule
