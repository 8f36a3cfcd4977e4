#include "translator/schedule/transforms/tile/outline.h"

#include <utility>

#include "translator/ir/typing.h"
#include "translator/schedule/transforms/tile/iteration.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

class Outliner {
 public:
  Outliner(const ir::Module& module, const TiledLoop& tiled)
      : module_(module),
        item_(module.functions[ir::kKernelFunction]),
        tiled_(tiled),
        structure_(item_),
        body_(structure_, tiled),
        axes_(item_.blocks[ir::kEntryBlock].parameters),
        state_types_(ir::TypesOf(item_, body_.carried)) {
    for (const Cell& cell : tiled.cells) cell_types_.push_back(ir::TypeOf(ElementOf(cell)));
    if (MayFail()) cell_types_.push_back(ir::kBool);
    state_types_.insert(state_types_.end(), cell_types_.begin(), cell_types_.end());
  }

  ir::Function Start() const {
    ir::Function start = Named("start", item_);
    Writer code(start);
    start.blocks[tiled_.header].instructions.clear();
    code.MoveTo(tiled_.header);
    for (const ir::Instruction* hoistable : body_.hoistable) {
      ir::Instruction instruction = *hoistable;
      if (instruction.op == Op::kLoad) {
        instruction.operands[0] = code.Clamp(instruction.operands[0], instruction.As<ir::MemoryId>());
      }
      start.blocks[tiled_.header].instructions.push_back(std::move(instruction));
    }
    Values results = body_.carried;
    for (const Cell& cell : tiled_.cells) {
      const auto load = [&] {
        const ValueId index = code.Evaluate(cell.index, axes_, code.Int(0));
        return Values{code.Make(Op::kLoad, ir::TypeOf(ElementOf(cell)), {index}, cell.memory)};
      };
      results.push_back(cell.initial != kNo<ValueId> ? code.AsStored(cell.initial, ElementOf(cell))
                                                     : code.If(HasIterations(code), load)[0]);
    }
    if (MayFail()) results.push_back(code.Bool(false));
    results = results + body_.invariants + Values{code.Bool(true)};
    start.results = code.TypesOf(results);
    code.End(ir::Exit::kReturn, results);

    const IdVector<BlockId, bool> before = BlocksBefore(structure_, body_.loop);
    for (const BlockId id : before.ids()) {
      if (id == tiled_.header) continue;
      std::erase_if(start.blocks[id].instructions, [&](const ir::Instruction& instruction) {
        return !before[id] || instruction.op == Op::kStore;
      });
      if (before[id]) continue;
      code.MoveTo(id);
      code.End(ir::Exit::kReturn, code.Zeros(start.results));
    }
    code.ReturnAtFaults([&] { return code.Zeros(start.results); });
    return start;
  }

  ir::Function Step() {
    ir::Function step = Named("step", {.results = state_types_});
    Writer code(step);
    copies_.resize(item_.values.size(), kNo<ValueId>);
    const Values axes = Receive(code, ir::kEntryBlock, axes_);
    const ValueId counter = code.AddParameter(ir::kEntryBlock, ir::kI32);
    const Values carried = Receive(code, ir::kEntryBlock, body_.carried);
    const Values cells = code.AddParameters(ir::kEntryBlock, cell_types_);
    Receive(code, ir::kEntryBlock, body_.invariants);
    for (const Operand& operand : tiled_.operands) Receive(code, ir::kEntryBlock, {operand.load});
    for (const Induction& induction : tiled_.inductions) {
      copies_[induction.value] = code.Evaluate(induction.form, axes, counter);
    }
    for (const BlockId id : structure_.cfg.order()) {
      if (InLoop(id)) continue;
      for (const ir::Instruction& instruction : item_.blocks[id].instructions)
        CopyIfComputed(code, instruction);
    }

    // The header's copy takes only the cells; a back edge leads to a block that returns its arguments.
    blocks_.resize(item_.blocks.size());
    for (const BlockId id : structure_.loops[body_.loop].blocks) blocks_[id] = code.AddBlock();
    code.Jump(blocks_[tiled_.header], cells);
    done_ = code.AddBlock();
    code.MoveTo(done_);
    Values next = code.AddParameters(done_, state_types_);
    if (tiled_.iterations) {
      const ValueId takes_part = TakesPart(code, axes, counter);
      const Values state = carried + cells;
      for (size_t i = 0; i < next.size(); ++i) next[i] = code.Select(takes_part, next[i], state[i]);
    }
    code.End(ir::Exit::kReturn, next);
    for (const BlockId id : structure_.loops[body_.loop].blocks) CopyBlock(code, id);
    return step;
  }

  ir::Function Finish() const {
    ir::Function finish = Named("finish", item_);
    finish.is_item = true;
    Writer code(finish);
    code.ReturnAlways(false);
    const Values state = code.AddParameters(ir::kEntryBlock, state_types_);
    const Values& parameters = item_.blocks[tiled_.header].parameters;
    const BlockId resume = code.AddBlock();
    code.AddParameters(resume, code.TypesOf(parameters));
    for (ir::Block& block : finish.blocks) {
      for (ir::Edge& edge : block.terminator.edges) {
        if (edge.target == tiled_.header) edge.target = resume;
      }
    }
    code.MoveTo(resume);
    if (MayFail()) code.ReturnIf(state.back(), {state.back()});
    Values last(parameters.size());
    auto next = state.begin();
    for (const ValueId carried : body_.carried) last[structure_.definitions[carried].position] = *next++;
    const auto [begin, end] = IterationsOf(code, tiled_, axes_);
    const ValueId trips = tiled_.iterations ? code.Binary(Op::kMax, begin, end) : end;
    for (const Induction& induction : tiled_.inductions) {
      last[structure_.definitions[induction.value].position] = code.Evaluate(induction.form, axes_, trips);
    }
    code.When(HasIterations(code), [&] {
      for (const Cell& cell : tiled_.cells) {
        code.Do(Op::kStore, {code.Evaluate(cell.index, axes_, code.Int(0)), *next++}, cell.memory);
      }
    });
    code.Jump(tiled_.header, last);
    const std::vector<ir::Edge>& edges = item_.blocks[tiled_.test].terminator.edges;
    const ir::Edge& exit = edges[InLoop(edges[0].target) ? 1 : 0];
    code.MoveTo(tiled_.test);
    code.Jump(exit.target, exit.arguments);
    return finish;
  }

  // After `Step`.
  Values Terms() const { return Copies(tiled_.terms); }

 private:
  static ir::Function Named(const char* name, ir::Function function) {
    function.name = name;
    function.inlining = ir::Inlining::kRequired;
    return function;
  }

  Primitive ElementOf(const Cell& cell) const { return module_.memories[cell.memory].element; }
  bool MayFail() const { return !tiled_.conditions.empty(); }
  bool InLoop(BlockId block) const { return structure_.loops.Contains(body_.loop, block); }

  // An item without any may not even have its cells.
  ValueId HasIterations(Writer& code) const {
    if (!tiled_.iterations) return code.Bool(true);
    const auto [begin, end] = IterationsOf(code, tiled_, axes_);
    return code.Compare(Op::kLt, begin, end);
  }

  ValueId TakesPart(Writer& code, const Values& axes, ValueId counter) const {
    const auto [begin, end] = IterationsOf(code, tiled_, axes);
    const ValueId goes_on = code.Compare(Op::kLt, counter, end);
    if (tiled_.iterations->begins_at_zero) return goes_on;
    return code.Binary(Op::kAnd, code.Compare(Op::kLe, begin, counter), goes_on);
  }

  Values Receive(Writer& code, BlockId block, const Values& originals) {
    for (const ValueId value : originals) {
      copies_[value] =
          code.Named(code.AddParameter(block, item_.values[value].type), item_.values[value].name);
    }
    return Copies(originals);
  }

  Values Copies(Values values) const {
    for (ValueId& value : values) value = copies_[value];
    return values;
  }

  void CopyIfComputed(Writer& code, const ir::Instruction& instruction) {
    if (instruction.results.empty() || !body_.is_computed[instruction.result()]) return;
    Values operands = Copies(instruction.operands);
    // Items outside the range run the step too.
    if (instruction.op == Op::kLoad) operands[0] = code.Clamp(operands[0], instruction.As<ir::MemoryId>());
    const ir::Value& result = item_.values[instruction.result()];
    copies_[instruction.result()] =
        code.Named(code.Copy(instruction, {result.type}, operands)[0], result.name);
  }

  void CopyBlock(Writer& code, BlockId id) {
    const ir::Block& block = item_.blocks[id];
    code.MoveTo(blocks_[id]);
    if (id != tiled_.header) Receive(code, blocks_[id], block.parameters);
    Values cells = code.AddParameters(blocks_[id], cell_types_);
    for (const ir::Instruction& instruction : block.instructions) {
      const std::optional<size_t> cell = CellOf(instruction, tiled_);
      if (instruction.op == Op::kCheck) {
        cells.back() = code.Binary(Op::kOr, cells.back(), code.Not(copies_[instruction.operands[0]]));
      } else if (!cell) {
        CopyIfComputed(code, instruction);
      } else if (instruction.op == Op::kLoad) {
        copies_[instruction.result()] = cells[*cell];
      } else {
        cells[*cell] = code.AsStored(copies_[instruction.operands[1]], ElementOf(tiled_.cells[*cell]));
      }
    }
    std::vector<ir::Edge> edges;
    for (const ir::Edge& edge : block.terminator.edges) {
      if (edge.target == tiled_.header) {
        Values next;
        for (const ValueId carried : body_.carried) {
          next.push_back(edge.arguments[structure_.definitions[carried].position]);
        }
        edges.push_back({done_, Copies(next) + cells});
      } else if (InLoop(edge.target)) {
        edges.push_back({blocks_[edge.target], Copies(edge.arguments) + cells});
      }
    }
    if (edges.size() == 1) return code.Jump(edges[0].target, edges[0].arguments);
    code.Branch(copies_[block.terminator.operands[0]], edges.at(0), edges.at(1));
  }

  const ir::Module& module_;
  const ir::Function& item_;
  const TiledLoop& tiled_;
  analysis::Structure structure_;
  Iteration body_;
  Values axes_;
  std::vector<ir::Type> state_types_;
  std::vector<ir::Type> cell_types_;

  // From the item to the step.
  IdVector<ValueId, ValueId> copies_;
  IdVector<BlockId, BlockId> blocks_;
  BlockId done_{};
};

}  // namespace

std::array<ValueId, 2> IterationsOf(Writer& code, const TiledLoop& tiled, const Values& axes) {
  const ValueId zero = code.Int(0);
  const std::optional<Iterations>& own = tiled.iterations;
  if (!own) return {zero, code.Word(word::kTrips)};
  return {own->begins_at_zero ? zero : code.Evaluate(own->begin, axes, zero),
          code.Evaluate(own->end, axes, zero)};
}

Outline OutlineLoop(const ir::Module& module, const TiledLoop& tiled) {
  Outliner outliner(module, tiled);
  return {outliner.Start(), outliner.Step(), outliner.Finish(), outliner.Terms()};
}

}  // namespace kernlift::schedule
