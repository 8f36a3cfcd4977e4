#include <utility>

#include "translator/ir/typing.h"
#include "translator/schedule/codegen/widen.h"
#include "translator/schedule/transforms/tile/tile_writer.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The elements that packing copies at once. Rows are padded by as many, which also spreads them over the
// cache.
constexpr uint32_t kCopyLanes = 16;

// The step, for a vector of items along the first axis.
Outline VectorOutline(const ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  Outline outline = OutlineLoop(module, tiled);
  std::vector<Spread> spreads(mapping.axes.size() + 1, Spread::kUniform);
  spreads[0] = Spread::kConsecutive;
  spreads.insert(spreads.end(), outline.start.results.size() - 1, Spread::kVarying);
  for (const Operand& operand : tiled.operands) {
    spreads.push_back(operand.VariesAlong(0) ? Spread::kVarying : Spread::kUniform);
  }
  outline.step = Widen(module, outline.step, spreads, tiled.tile.registers[0]);
  return outline;
}

class PanelBlock : TileWriter {
 public:
  PanelBlock(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled)
      : TileWriter(module, mapping, tiled, VectorOutline(module, mapping, tiled)),
        lanes_(static_cast<uint8_t>(tile_.registers[0])) {}

  void Write() {
    Locate();
    for (const ir::Type type : item_types_) {
      items_.push_back(AddMemory("items", ir::Space::kPrivate, type, tile_.cover[0] * tile_.cover[1]));
    }
    for (const Source& source : sources_) panels_.push_back(PanelFor(source));
    ForEachItem(padded_,
                [&](ValueId x, ValueId y, ValueId place) { Save(place, Start(x, y), item_types_.size()); });
    const std::array<ValueId, 2> iterations = IterationsOfBlock(origin_, size_);
    code_.Repeat({iterations[1], tile_.depth}, [&](ValueId done) {
      const ValueId first = code_.Add(iterations[0], done);
      const ValueId count =
          code_.Binary(Op::kMin, code_.Binary(Op::kSub, iterations[1], done), code_.Number(tile_.depth));
      for (const Panel& panel : panels_) Pack(panel, first, count);
      code_.Repeat({padded_[0], lanes_}, [&](ValueId column) {
        code_.Repeat({padded_[1], tile_.registers[1]},
                     [&](ValueId row) { Sweep(column, row, first, count); });
      });
    });
    ForEachItem(size_, [&](ValueId x, ValueId y, ValueId place) { Finish(x, y, Restore(place, 1)); });
    Install();
  }

 private:
  // An operand's elements for `depth` iterations. The strides are those of a position and of an iteration.
  struct Panel {
    const Source& source;
    ir::MemoryId memory{};
    uint32_t position_stride = 1;
    uint32_t counter_stride = 1;
  };

  void Locate() {
    for (size_t axis = 0; axis < 2; ++axis) {
      const ValueId cover = code_.Word(word::Cover(axis));
      const auto step = static_cast<int32_t>(tile_.registers.at(axis));
      origin_.at(axis) = code_.Multiply(code_.Make(Op::kDeviceId, ir::kI32, {}, axis), cover);
      const ValueId rest = code_.Binary(Op::kSub, code_.Word(word::Extent(axis)), origin_.at(axis));
      size_.at(axis) = code_.Binary(Op::kMin, cover, rest);
      padded_.at(axis) = code_.Binary(Op::kAnd, code_.Plus(size_.at(axis), step - 1), code_.Int(-step));
    }
  }

  void ForEachItem(const std::array<ValueId, 2>& size,
                   const std::function<void(ValueId x, ValueId y, ValueId place)>& visit) {
    code_.Repeat({size[1]}, [&](ValueId row) {
      code_.Repeat({size[0]}, [&](ValueId column) {
        visit(code_.Add(origin_[0], column), code_.Add(origin_[1], row), PlaceOf(column, row));
      });
    });
  }

  ValueId PlaceOf(ValueId column, ValueId row) { return code_.Add(code_.Times(row, tile_.cover[0]), column); }

  void Save(ValueId place, const Values& item, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const ir::Type type = code_.TypeOf(item[i]);
      const bool is_bool = type.kind == ir::Kind::kBool;
      const ValueId value =
          is_bool ? code_.Make(Op::kConvert, {ir::Kind::kI32, type.lanes}, {item[i]}) : item[i];
      code_.Do(Op::kStore, {place, value}, items_[i]);
    }
  }

  Values Restore(ValueId place, uint8_t lanes) {
    Values item;
    for (size_t i = 0; i < items_.size(); ++i) {
      const ir::Type type{ir::TypeOf(ir::PrimitiveFor(item_types_[i])).kind, lanes};
      const ValueId value = code_.Make(Op::kLoad, type, {place}, items_[i]);
      item.push_back(item_types_[i] == ir::kBool ? code_.Compare(Op::kNe, value, code_.Constant(type, 0))
                                                 : value);
    }
    return item;
  }

  // Vectors need neighbouring positions side by side; scalars stay in the order that they have.
  Panel PanelFor(const Source& source) {
    const uint32_t width = source.is_uniform ? 1 : tile_.cover.at(source.axis);
    const bool by_iteration = source.axis == 1 && (source.is_uniform || source.operand.runs_along_loop);
    const uint32_t pitch = (by_iteration ? tile_.depth : width) + kCopyLanes;
    return {source,
            AddMemory(module_.memories[source.memory].name + "_panel", ir::Space::kPrivate, source.type,
                      pitch * (by_iteration ? width : tile_.depth)),
            by_iteration ? pitch : 1, by_iteration ? 1 : pitch};
  }

  void Pack(const Panel& panel, ValueId first, ValueId count) {
    const Source& source = panel.source;
    const Affine& form = source.operand.index;
    const ValueId origin = origin_.at(source.axis);
    const ValueId width = source.is_uniform ? code_.Int(1) : padded_.at(source.axis);
    if (source.is_uniform || source.operand.runs_along_loop) {
      code_.Repeat({width}, [&](ValueId position) {
        PackLine(panel, {IndexOf(source, code_.Add(origin, position), first), form.counter,
                         code_.Times(position, panel.position_stride), panel.counter_stride, count});
      });
    } else {
      code_.Repeat({count}, [&](ValueId iteration) {
        PackLine(panel, {IndexOf(source, origin, code_.Add(first, iteration)), form.axes[source.axis],
                         code_.Times(iteration, panel.counter_stride), panel.position_stride, width});
      });
    }
  }

  struct Line {
    ValueId from{};
    uint32_t from_factor = Affine::Factor::kOne;
    ValueId to{};
    uint32_t to_stride = 1;
    ValueId count{};
  };

  void PackLine(const Panel& panel, const Line& line) {
    const Source& source = panel.source;
    const auto store = [&](ValueId i, ValueId value) {
      code_.Do(Op::kStore, {code_.Add(line.to, code_.Times(i, line.to_stride)), value}, panel.memory);
    };
    const auto one_by_one = [&] {
      code_.Repeat({line.count}, [&](ValueId i) {
        store(i, LoadClamped(source, code_.Add(line.from, code_.Scale(i, line.from_factor))));
      });
      return Values{};
    };
    if (line.from_factor != Affine::Factor::kOne) {
      one_by_one();
      return;
    }
    const auto in_vectors = [&] {
      code_.Repeat({line.count, kCopyLanes}, [&](ValueId i) {
        const ValueId vector =
            code_.Make(Op::kLoad, {source.type.kind, kCopyLanes}, {code_.Add(line.from, i)}, source.memory);
        if (line.to_stride == 1) return store(i, vector);
        const ValueId place = code_.Add(line.to, code_.Times(i, line.to_stride));
        for (size_t lane = 0; lane < kCopyLanes; ++lane) {
          code_.Do(Op::kStore,
                   {code_.Plus(place, lane * line.to_stride),
                    code_.Make(Op::kExtract, source.type, {vector}, lane)},
                   panel.memory);
        }
      });
      return Values{};
    };
    const ValueId rounded = code_.Binary(Op::kAnd, code_.Plus(line.count, kCopyLanes - 1),
                                         code_.Int(-static_cast<int32_t>(kCopyLanes)));
    code_.If(code_.Holds(module_, source.memory, line.from, rounded), in_vectors, one_by_one);
  }

  // `first + count * stride`, within a panel. A driver that knows it not to overflow steps a pointer.
  ValueId Beyond(ValueId first, ValueId count, uint32_t stride) {
    const ValueId distance = code_.Make(Op::kMul, ir::kI32, {count, code_.Number(stride)}, ir::kNoWrap);
    return code_.Make(Op::kAdd, ir::kI32, {first, distance}, ir::kNoWrap);
  }

  ValueId Read(const Panel& panel, ValueId column, ValueId row, uint32_t down, ValueId iteration) {
    const Source& source = panel.source;
    const ValueId position = source.axis == 0 ? column : source.is_uniform ? code_.Int(0) : row;
    ValueId index =
        Beyond(Beyond(code_.Int(0), position, panel.position_stride), iteration, panel.counter_stride);
    if (source.axis == 0) return code_.Make(Op::kLoad, {source.type.kind, lanes_}, {index}, panel.memory);
    if (!source.is_uniform) index = Beyond(index, code_.Number(down), panel.position_stride);
    return code_.Make(Op::kLoad, source.type, {index}, panel.memory);
  }

  // Runs the packed iterations for a few rows of one vector each, whose state stays in registers.
  void Sweep(ValueId column, ValueId row, ValueId first, ValueId count) {
    const auto item_at = [&](const Values& items, uint32_t down) {
      const auto begin = items.begin() + down * std::ssize(items_);
      return Values(begin, begin + std::ssize(items_));
    };
    Values items;
    for (uint32_t down = 0; down < tile_.registers[1]; ++down) {
      items = items + Restore(PlaceOf(column, code_.Plus(row, down)), lanes_);
    }
    items = code_.For({count}, items, [&](ValueId iteration, const Values& now) {
      Values operands(panels_.size());
      Values next;
      for (uint32_t down = 0; down < tile_.registers[1]; ++down) {
        for (size_t i = 0; i < panels_.size(); ++i) {
          if (down == 0 || sources_[i].operand.VariesAlong(1))
            operands[i] = Read(panels_[i], column, row, down, iteration);
        }
        Values item = item_at(now, down);
        Step(code_.Add(origin_[0], column), code_.Plus(code_.Add(origin_[1], row), down),
             code_.Add(first, iteration), operands, item);
        next = next + item;
      }
      return next;
    });
    for (uint32_t down = 0; down < tile_.registers[1]; ++down) {
      Save(PlaceOf(column, code_.Plus(row, down)), item_at(items, down), state_size_);
    }
  }

  uint8_t lanes_;
  // Along each axis: the block's first item, its size, and that size rounded up to whole registers.
  std::array<ValueId, 2> origin_{};
  std::array<ValueId, 2> size_{};
  std::array<ValueId, 2> padded_{};
  std::vector<ir::MemoryId> items_;  // One array for each value of an item.
  std::vector<Panel> panels_;
};

}  // namespace

void TileWithPacking(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  PanelBlock(module, mapping, tiled).Write();
}

}  // namespace kernlift::schedule
