// A tile on tensor cores. The 32 work items of a warp hold a matrix together, as 8 quads of 4. Of a result of
// 16 rows by 8 columns, a quad holds two rows that are 8 apart, and each of its members two neighbouring
// columns. Here rows run along the second axis and columns along the first. Of the operands, a quad holds the
// same two rows of the left one and one column of the right one, and its members share out the iterations.

#include <algorithm>

#include "translator/schedule/transforms/tile/tile_writer.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

class TensorBlock : TileWriter {
 public:
  TensorBlock(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled)
      : TileWriter(module, mapping, tiled, OutlineLoop(module, tiled)) {}

  void Write() {
    KL_INVARIANT(tile_.depth == 2 * kPairs && tile_.group[0] == kQuads * kMembers);
    Locate();
    for (const size_t axis : {0, 1})
      panels_.push_back(PanelFor(*std::ranges::find(sources_, axis, &Source::axis)));
    Values sums;
    ForEachItem([&](ValueId x, ValueId y) { sums.push_back(Start(x, y)[0]); });
    const ValueId trips =
        IterationsOfBlock(origin_, {code_.Number(tile_.cover[0]), code_.Number(tile_.cover[1])})[1];
    const auto count = std::ssize(sums);

    // The next operands are on their way from global memory while these are being used.
    const Values last =
        code_.For({trips, tile_.depth, 1}, sums + Fetch(code_.Int(0)), [&](ValueId first, const Values& now) {
          Stash({now.begin() + count, now.end()}, code_.Binary(Op::kSub, trips, first));
          const Values fetched = Fetch(code_.Plus(first, tile_.depth));
          const Values swept = Sweep({now.begin(), now.begin() + count});
          code_.Do(Op::kBarrier, {}, ir::kLocalFence);
          return swept + fetched;
        });
    auto sum = last.begin();
    ForEachItem([&](ValueId x, ValueId y) { Finish(x, y, {*sum++}); });
    Install();
  }

 private:
  static constexpr uint32_t kQuads = 8;
  static constexpr uint32_t kMembers = 4;
  // The words of one position in a stage. Each holds the halves of two iterations.
  static constexpr uint32_t kPairs = 16;
  static constexpr uint32_t kOwnPairs = kPairs / kMembers;
  static constexpr ir::Type kSums{ir::Kind::kF32, 4};

  // An operand's stage in local memory.
  struct Panel {
    const Source& source;
    ir::MemoryId memory{};
    uint32_t position_stride = 1;
    uint32_t pair_stride = 1;
    // The first word that this work item copies, and how far each of its words is from that one.
    ValueId position{};
    ValueId pair{};
    std::vector<std::array<uint32_t, 2>> offsets;
  };

  void Locate() {
    std::array<ValueId, 2> local{};
    for (size_t axis = 0; axis < 2; ++axis) {
      local.at(axis) =
          code_.Remainder(code_.Make(Op::kDeviceLocalId, ir::kI32, {}, axis), tile_.group.at(axis));
      origin_.at(axis) =
          code_.Times(code_.Make(Op::kDeviceGroupId, ir::kI32, {}, axis), tile_.cover.at(axis));
    }
    local_id_ = code_.Add(code_.Times(local[1], tile_.group[0]), local[0]);
    quad_ = code_.Named(code_.Quotient(local[0], kMembers), "quad");
    member_ = code_.Named(code_.Remainder(local[0], kMembers), "member");
    const uint32_t width = kMembers * tile_.registers[0];
    corner_ = {code_.Times(code_.Remainder(local[1], tile_.cover[0] / width), width),
               code_.Times(code_.Quotient(local[1], tile_.cover[0] / width), kQuads * tile_.registers[1])};
  }

  // By fragments, each of which starts at an even column and row of this work item's.
  template <typename Visit>
  void ForEachFragment(const Visit& visit) const {
    for (uint32_t row = 0; row < tile_.registers[1]; row += 2) {
      for (uint32_t column = 0; column < tile_.registers[0]; column += 2) visit(column, row);
    }
  }

  template <typename Visit>
  void ForEachItem(const Visit& visit) {
    const ValueId x = code_.Add(code_.Add(origin_[0], corner_[0]), code_.Times(member_, 2));
    const ValueId y = code_.Add(code_.Add(origin_[1], corner_[1]), quad_);
    ForEachFragment([&](uint32_t column, uint32_t row) {
      for (uint32_t lane = 0; lane < kSums.lanes; ++lane) {
        const ValueId own_x = code_.Plus(x, kMembers * column + lane % 2);
        visit(own_x, code_.Plus(y, kQuads * (row + lane / 2)));
      }
    });
  }

  // Neighbouring work items copy neighbouring elements. In both layouts a warp's reads fall in different
  // banks.
  Panel PanelFor(const Source& source) {
    const uint32_t width = tile_.cover.at(source.axis);
    const bool is_along = source.operand.runs_along_loop;
    Panel panel{
        .source = source, .position_stride = is_along ? kPairs : 1, .pair_stride = is_along ? 1 : width + 2};
    panel.memory = AddMemory(module_.memories[source.memory].name + "_pairs", ir::Space::kLocal, ir::kI32,
                             kPairs * (width + 2));
    const uint32_t run = is_along ? kPairs : width;
    panel.position = code_.Remainder(local_id_, run);
    panel.pair = code_.Quotient(local_id_, run);
    if (is_along) std::swap(panel.position, panel.pair);
    for (uint32_t word = 0; word < width * kPairs; word += tile_.GroupSize())
      panel.offsets.push_back(is_along ? std::array{word / run, 0U} : std::array{0U, word / run});
    return panel;
  }

  ValueId PlaceOf(const Panel& panel, ValueId position, ValueId pair) {
    const ValueId start = code_.Times(position, panel.position_stride);
    return code_.Add(start, code_.Times(pair, panel.pair_stride));
  }

  Values Fetch(ValueId first) {
    Values halves;
    for (const Panel& panel : panels_) {
      const Source& source = panel.source;
      const Affine& form = source.operand.index;
      const ValueId counter = code_.Add(first, code_.Times(panel.pair, 2));
      const ValueId index = IndexOf(source, code_.Add(origin_.at(source.axis), panel.position), counter);
      for (const auto [position, pair] : panel.offsets) {
        const ValueId start = code_.Add(index, code_.Scale(code_.Number(position), form.axes[source.axis]));
        for (const uint32_t iteration : {2 * pair, 2 * pair + 1})
          halves.push_back(
              LoadClamped(source, code_.Add(start, code_.Scale(code_.Number(iteration), form.counter))));
      }
    }
    return halves;
  }

  // Both operands are zero in the iterations that the loop no longer has, since what was read may be a NaN.
  void Stash(const Values& halves, ValueId trips_left) {
    auto next = halves.begin();
    for (const Panel& panel : panels_) {
      const ValueId place = PlaceOf(panel, panel.position, panel.pair);
      const ValueId left = code_.Binary(Op::kSub, trips_left, code_.Times(panel.pair, 2));
      for (const auto [position, pair] : panel.offsets) {
        ValueId word = code_.Int(0);
        for (const uint32_t half : {0U, 1U}) {
          const ValueId counts = code_.Compare(Op::kLt, code_.Number(2 * pair + half), left);
          const ValueId bits = code_.Remainder(*next++, 1 << 16);
          word = code_.Binary(Op::kOr, word,
                              code_.Times(code_.Select(counts, bits, code_.Int(0)), 1U << (16 * half)));
        }
        code_.Do(Op::kStore,
                 {code_.Plus(place, position * panel.position_stride + pair * panel.pair_stride), word},
                 panel.memory);
      }
    }
    code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  }

  // The words of the warp's part of a panel, for each of this quad's positions. Any order of the iterations
  // will do if both operands have the same, so a member takes four pairs in a row.
  std::vector<Values> Read(const Panel& panel, uint32_t positions) {
    const ValueId position = code_.Add(corner_.at(panel.source.axis), quad_);
    const ValueId place = PlaceOf(panel, position, code_.Times(member_, kOwnPairs));
    std::vector<Values> words(positions);
    for (uint32_t i = 0; i < positions; ++i) {
      for (uint32_t pair = 0; pair < kOwnPairs; ++pair) {
        const uint32_t offset = kQuads * i * panel.position_stride + pair * panel.pair_stride;
        words[i].push_back(code_.Make(Op::kLoad, ir::kI32, {code_.Plus(place, offset)}, panel.memory));
      }
    }
    return words;
  }

  Values Sweep(Values sums) {
    const std::vector<Values> columns = Read(panels_[0], tile_.registers[0] / 2);
    const std::vector<Values> rows = Read(panels_[1], tile_.registers[1]);
    for (uint32_t pair = 0; pair < kOwnPairs; pair += 2) {
      auto sum = sums.begin();
      ForEachFragment([&](uint32_t column, uint32_t row) {
        const Values& upper = rows[row];
        const Values& lower = rows[row + 1];
        const Values& own = columns[column / 2];
        const ValueId left = code_.Make(Op::kPack, {ir::Kind::kI32, 4},
                                        {upper[pair], lower[pair], upper[pair + 1], lower[pair + 1]});
        const ValueId right = code_.Make(Op::kPack, {ir::Kind::kI32, 2}, {own[pair], own[pair + 1]});
        const ValueId before = code_.Make(Op::kPack, kSums, {sum[0], sum[1], sum[2], sum[3]});
        const ValueId after = code_.Make(Op::kMultiplyFragments, kSums, {left, right, before});
        for (uint32_t lane = 0; lane < kSums.lanes; ++lane)
          *sum++ = code_.Make(Op::kExtract, ir::kF32, {after}, lane);
      });
    }
    return sums;
  }

  // Along each axis: the group's first item, and the warp's first within the group.
  std::array<ValueId, 2> origin_{};
  std::array<ValueId, 2> corner_{};
  ValueId local_id_{};
  ValueId quad_{};
  ValueId member_{};
  std::vector<Panel> panels_;  // By axis.
};

}  // namespace

void TileOnTensorCores(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  TensorBlock(module, mapping, tiled).Write();
}

}  // namespace kernlift::schedule
