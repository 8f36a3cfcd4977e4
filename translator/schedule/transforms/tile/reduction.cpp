#include <algorithm>
#include <utility>

#include "translator/ir/typing.h"
#include "translator/passes/edit.h"
#include "translator/schedule/transforms/tile/tile_writer.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The late part of the step: it takes the terms after its other parameters.
Outline WithTermsGiven(Outline outline) {
  Writer code(outline.step);
  passes::Replacements given;
  for (const ValueId term : outline.terms)
    given.Set(term, code.AddParameter(ir::kEntryBlock, code.TypeOf(term)));
  given.ApplyTo(outline.step);
  return outline;
}

class CooperativeReduction : TileWriter {
 public:
  CooperativeReduction(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled,
                       const Outline& outline)
      : TileWriter(module, mapping, tiled, WithTermsGiven(outline)) {
    for (const ValueId term : outline.terms) {
      const auto& [type, name] = outline.step.values[term];
      // The padding spreads the items' rows over the banks, and keeps runs aligned.
      const uint32_t stride = tile_.depth + Tile::kRun / (SizeOf(ir::PrimitiveFor(type)) / 4);
      stages_.push_back(
          {term, type, AddMemory(name + " terms", ir::Space::kLocal, type, stride * tile_.group[0]), stride});
    }
    early_ = module_.functions.Add(EarlyPart(outline.step));
  }

  void Write() {
    const auto local = [&](size_t axis) {
      return code_.Binary(Op::kAnd, code_.Make(Op::kDeviceLocalId, ir::kI32, {}, axis),
                          code_.Number(tile_.DeviceGroup().at(axis) - 1));
    };
    column_ = local(0);
    const ValueId team = local(1);
    const ValueId origin = code_.Times(code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 0), tile_.group[0]);
    x_ = code_.Add(origin, column_);
    y_ = code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 1);
    const ValueId combines = code_.Compare(Op::kEq, team, code_.Int(0));
    const Values started = Start(x_, y_);
    FinishStarting();
    const std::array<ValueId, 2> iterations =
        IterationsOfBlock({origin, y_}, {code_.Number(tile_.group[0]), code_.Int(1)});
    const Values last =
        code_.For({iterations[1], tile_.depth, 1}, started, [&](ValueId done, const Values& item) {
          const ValueId first = code_.Add(iterations[0], done);
          ComputeTerms(first, team, started);
          code_.Do(Op::kBarrier, {}, ir::kLocalFence);
          const ValueId left = code_.Binary(Op::kSub, iterations[1], done);
          Values next = code_.If(
              combines, [&] { return CombineStage(first, left, item); }, [&] { return item; });
          code_.Do(Op::kBarrier, {}, ir::kLocalFence);
          return next;
        });
    code_.When(combines, [&] { Finish(x_, y_, last); });
    Install();
  }

 private:
  // One term's values for `depth` iterations lie in local memory, in a run for each item.
  struct Stage {
    ValueId term;
    ir::Type type;
    ir::MemoryId memory;
    uint32_t stride;
  };

  // The step without its results. It takes a column and a row after its other parameters, and stores each
  // term there that it comes to.
  ir::Function EarlyPart(ir::Function step) const {
    step.name = "terms";
    step.results.clear();
    Writer code(step);
    const Values place = code.AddParameters(ir::kEntryBlock, {ir::kI32, ir::kI32});
    const auto store = [&](ValueId value) {
      const auto stage = std::ranges::find(stages_, value, &Stage::term);
      if (stage != stages_.end())
        code.StoreKept(stage->memory, code.Add(code.Times(place[0], stage->stride), place[1]), value);
    };
    for (const ir::BlockId id : step.blocks.ids()) {
      code.MoveTo(id);
      const std::vector<ir::Instruction> instructions = std::exchange(step.blocks[id].instructions, {});
      std::ranges::for_each(step.blocks[id].parameters, store);
      for (const ir::Instruction& instruction : instructions) {
        step.blocks[id].instructions.push_back(instruction);
        std::ranges::for_each(instruction.results, store);
      }
      if (step.blocks[id].terminator.exit == ir::Exit::kReturn) code.End(ir::Exit::kReturn);
    }
    return step;
  }

  // Each team takes a run of the stage's iterations. Those past the loop's end are never combined.
  void ComputeTerms(ValueId first, ValueId team, const Values& item) {
    const uint32_t share = tile_.depth / tile_.teams;
    code_.Repeat({code_.Number(share), 1, tile_.unroll}, [&](ValueId turn) {
      const ValueId row = code_.Add(code_.Times(team, share), turn);
      const ValueId counter = code_.Add(first, row);
      Values arguments = AxesAt(x_, y_) + Values{counter} + item;
      for (const Source& source : sources_)
        arguments.push_back(LoadClamped(source, IndexOf(source, source.axis == 0 ? x_ : y_, counter)));
      code_.Call(module_, early_, arguments + Values{column_, row});
    });
  }

  Values CombineStage(ValueId first, ValueId left, const Values& item) {
    constexpr uint16_t kUnroll = 16;
    const ValueId depth = code_.Number(tile_.depth);
    return code_.If(
        code_.Compare(Op::kLe, depth, left),
        [&] {
          return Combine(first, {depth, 1, kUnroll}, item);
        },
        [&] {
          return Combine(first, {left, 1, Tile::kRun}, item);
        });
  }

  Values Combine(ValueId first, const Writer::Range& rows, const Values& item) {
    return code_.For(rows, item, [&](ValueId row, Values next) {
      // An operand that the late part uses is a term.
      Values given;
      for (const Source& source : sources_) given.push_back(code_.Constant(source.type, 0));
      for (const Stage& stage : stages_)
        given.push_back(
            code_.LoadKept(stage.memory, code_.Add(code_.Times(column_, stage.stride), row), stage.type));
      Step(x_, y_, code_.Add(first, row), given, next);
      return next;
    });
  }

  std::vector<Stage> stages_;
  ir::FunctionId early_{};
  // The position of this work item's item: within the group, and along the two axes.
  ValueId column_{};
  ValueId x_{};
  ValueId y_{};
};

}  // namespace

void ReduceCooperatively(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  CooperativeReduction(module, mapping, tiled, OutlineLoop(module, tiled)).Write();
}

}  // namespace kernlift::schedule
