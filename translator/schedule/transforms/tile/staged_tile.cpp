#include "translator/schedule/transforms/tile/staged_tile.h"

#include <algorithm>

#include "translator/ir/typing.h"

namespace kernlift::schedule {

using ir::Op;
using ir::ValueId;

std::vector<StagedTile::Offset> StagedTile::Copy::Elements() const {
  std::vector<Offset> elements;
  for (Offset offset : pieces) {
    for (uint32_t lane = 0; lane < lanes; ++lane, ++offset.at(is_along_loop ? 1 : 0))
      elements.push_back(offset);
  }
  return elements;
}

StagedTile::StagedTile(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled)
    : TileWriter(module, mapping, tiled, OutlineLoop(module, tiled)) {
  for (size_t axis = 0; axis < 2; ++axis) {
    // The mask changes nothing, but tells the driver that sums of it cannot wrap.
    local_.at(axis) =
        code_.Remainder(code_.Make(Op::kDeviceLocalId, ir::kI32, {}, axis), tile_.DeviceGroup().at(axis));
    origin_.at(axis) = code_.Times(code_.Make(Op::kDeviceGroupId, ir::kI32, {}, axis), tile_.cover.at(axis));
  }
  member_ = code_.Named(code_.Add(code_.Times(local_[1], tile_.group[0]), local_[0]), "member");
  module.registers = tile_.register_limit;
}

Values StagedTile::RunStages(const Values& state) {
  const std::array<ValueId, 2> iterations =
      IterationsOfBlock(origin_, {code_.Number(tile_.cover[0]), code_.Number(tile_.cover[1])});
  const ValueId begin = iterations[0];
  const ValueId whole = code_.Binary(Op::kAnd, iterations[1], code_.Int(-static_cast<int32_t>(tile_.depth)));
  const auto size = std::ssize(state);
  const Values last =
      code_.For({whole, tile_.depth, 1}, state + Fetch(begin), [&](ValueId done, const Values& now) {
        const ValueId first = code_.Add(begin, done);
        Stash({now.begin() + size, now.end()}, std::nullopt);
        code_.Do(Op::kBarrier, {}, ir::kLocalFence);
        const Values fetched = Fetch(code_.Plus(first, tile_.depth));
        const Values swept = Sweep(first, std::nullopt, {now.begin(), now.begin() + size});
        code_.Do(Op::kBarrier, {}, ir::kLocalFence);
        return swept + fetched;
      });
  const ValueId left_over = code_.Binary(Op::kSub, iterations[1], whole);
  Stash({last.begin() + size, last.end()}, left_over);
  code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  return Sweep(code_.Add(begin, whole), left_over, {last.begin(), last.begin() + size});
}

// A line is a row of neighbouring elements. In one turn, the group copies a run of pieces from several lines.
StagedTile::Copy StagedTile::CopyOf(const Source& source, uint32_t lanes, uint32_t longest_run) {
  const uint32_t width = WidthOf(source);
  const uint32_t group = tile_.GroupSize();
  Copy copy{.source = source, .lanes = lanes, .is_along_loop = source.operand.runs_along_loop && width > 1};
  const uint32_t length = copy.is_along_loop ? tile_.depth : width;
  const uint32_t lines = copy.is_along_loop ? width : tile_.depth;
  const uint32_t run = std::min({length / lanes, group, std::max(longest_run, group / lines)});
  copy.position = code_.Times(code_.Remainder(member_, run), lanes);
  copy.iteration = code_.Quotient(member_, run);
  if (copy.is_along_loop) std::swap(copy.position, copy.iteration);
  for (uint32_t line = 0; line < lines; line += group / run) {
    for (uint32_t along = 0; along < length; along += run * lanes)
      copy.pieces.push_back(copy.is_along_loop ? Offset{line, along} : Offset{along, line});
  }
  return copy;
}

Values StagedTile::IndicesOf(const Copy& copy, ValueId first, const std::vector<Offset>& offsets) {
  const Source& source = copy.source;
  const Affine& form = source.operand.index;
  const ValueId start =
      IndexOf(source, code_.Add(origin_.at(source.axis), copy.position), code_.Add(first, copy.iteration));
  Values indices;
  for (const auto [position, iteration] : offsets) {
    indices.push_back(code_.Add(start, code_.Add(code_.Scale(code_.Number(position), form.axes[source.axis]),
                                                 code_.Scale(code_.Number(iteration), form.counter))));
  }
  return indices;
}

Values StagedTile::FetchElements(const Copy& copy, ValueId first) {
  Values elements = IndicesOf(copy, first, copy.Elements());
  for (ValueId& element : elements) element = LoadClamped(copy.source, element);
  return elements;
}

Values StagedTile::FetchPieces(const Copy& copy, ValueId first, ir::Type type) {
  const ir::MemoryId memory = copy.source.memory;
  const size_t bytes = copy.lanes * SizeOf(module_.memories[memory].element);
  const ir::Type vector{type.kind, static_cast<uint8_t>(bytes / SizeOf(ir::PrimitiveFor(type)))};
  const ValueId back = code_.Int(-static_cast<int32_t>(copy.lanes));
  const ValueId last = code_.Add(code_.Binary(Op::kAnd, code_.Word(word::Length(Index(memory))), back), back);
  Values scalars;
  for (const ValueId index : IndicesOf(copy, first, copy.pieces)) {
    const ValueId clamped = code_.Select(code_.Below(index, last), index, last);
    const ValueId piece = code_.Make(Op::kLoadPiece, vector, {clamped}, memory);
    for (uint32_t lane = 0; lane < vector.lanes; ++lane)
      scalars.push_back(code_.Make(Op::kExtract, type, {piece}, lane));
  }
  return scalars;
}

}  // namespace kernlift::schedule
