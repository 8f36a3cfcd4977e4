#include "translator/schedule/codegen/widen.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

// Shorter blocks run even when no lane needs them, which is cheaper than asking.
constexpr size_t kWorthSkipping = 16;

// The lanes that run: those where the vector holds, if the scalar does.
struct Mask {
  ValueId scalar = kAlways;
  ValueId vector = kAlways;
};

// Lanes on their way along an edge. Those that have returned are on their way to no block.
struct Arrival {
  BlockId from{};
  BlockId target{};
  const Values* arguments = nullptr;
  Mask mask;
};

// A loop is taken to keep its lanes together, and its parameters as they enter, until its body shows
// otherwise.
struct Findings {
  IdVector<ValueId, bool> varies;
  IdVector<LoopId, bool> diverges;

  bool operator==(const Findings&) const = default;
};

class Widener {
 public:
  Widener(const LaneWriter& code, const analysis::Structure& source, Findings& findings)
      : source_(source),
        function_(source.function),
        findings_(findings),
        code_(code),
        values_(function_.values.size()),
        masks_(function_.blocks.size()) {}

  void Run(const std::vector<Spread>& spreads, uint32_t stride) {
    const Values& parameters = function_.blocks[ir::kEntryBlock].parameters;
    for (size_t i = 0; i < parameters.size(); ++i) Receive(ir::kEntryBlock, parameters[i], spreads.at(i));
    for (const ValueId parameter : parameters) {
      Lanes& lanes = values_[parameter];
      if (lanes.spread == Spread::kConsecutive && stride > 1)
        lanes = {code_.Ramp(lanes.value, stride), Spread::kVarying};
    }
    RunBlock(ir::kEntryBlock, {});
    RunRegion(kNo<LoopId>, source_.cfg.order());
    Values results;
    for (size_t i = 0; i < function_.results.size(); ++i) {
      results.push_back(code_.Vector(Blend(open_, i)));
    }
    if (results.empty()) results.push_back(code_.Bool(true));
    code_.function().results = code_.TypesOf(results);
    code_.End(ir::Exit::kReturn, results);
  }

 private:
  void Receive(BlockId block, ValueId original, Spread spread) {
    const ir::Value& value = function_.values[original];
    const ir::Type type = spread == Spread::kVarying ? code_.VectorOf(value.type) : value.type;
    values_[original] = {code_.Named(code_.AddParameter(block, type), value.name), spread};
  }

  ValueId Both(ValueId left, ValueId right) {
    if (left == kAlways || right == kAlways) return left == kAlways ? right : left;
    return code_.Binary(Op::kAnd, left, right);
  }
  ValueId OrTrue(ValueId condition) { return condition == kAlways ? code_.Bool(true) : condition; }
  ValueId AsVector(const Mask& mask) {
    if (mask.scalar == kAlways && mask.vector != kAlways) return mask.vector;
    return Both(code_.Vector({OrTrue(mask.scalar)}), mask.vector);
  }
  ValueId AnyLane(const Mask& mask) {
    if (mask.vector == kAlways || mask.vector == running_) return mask.scalar;
    return Both(mask.scalar, code_.Make(Op::kAny, ir::kBool, {mask.vector}));
  }

  // Whether all lanes that arrive do so along the same edge.
  static bool AreTogether(const std::vector<Arrival>& arrivals) {
    return std::all_of(arrivals.begin(), arrivals.end(), [&](const Arrival& arrival) {
      return arrival.mask.vector == arrivals[0].mask.vector;
    });
  }

  Mask Union(const std::vector<Arrival>& arrivals) {
    if (arrivals.size() == 1) return arrivals[0].mask;
    const bool together = AreTogether(arrivals);
    ValueId any = kAlways;
    for (const Arrival& arrival : arrivals) {
      const ValueId part = together ? OrTrue(arrival.mask.scalar) : AsVector(arrival.mask);
      any = any == kAlways ? part : code_.Binary(Op::kOr, any, part);
    }
    return together ? Mask{any, arrivals.at(0).mask.vector} : Mask{kAlways, any};
  }

  // One argument, each lane's taken from the edge that the lane arrives along.
  Lanes Blend(const std::vector<Arrival>& arrivals, size_t position) {
    const bool together = AreTogether(arrivals);
    Lanes blend = values_[arrivals.at(0).arguments->at(position)];
    for (const Arrival& arrival : arrivals) {
      const Lanes other = values_[arrival.arguments->at(position)];
      if (other == blend) continue;
      const ValueId condition = together ? OrTrue(arrival.mask.scalar) : AsVector(arrival.mask);
      blend =
          together && other.spread == blend.spread
              ? Lanes{code_.Select(condition, other.value, blend.value), blend.spread}
              : Lanes{code_.Select(condition, code_.Vector(other), code_.Vector(blend)), Spread::kVarying};
    }
    return blend;
  }

  std::vector<Arrival> Take(BlockId target) {
    const auto arrives = [&](const Arrival& arrival) { return arrival.target == target; };
    std::vector<Arrival> taken;
    std::copy_if(open_.begin(), open_.end(), std::back_inserter(taken), arrives);
    std::erase_if(open_, arrives);
    arrived_.insert(arrived_.end(), taken.begin(), taken.end());
    return taken;
  }

  // Where all lanes that ran the block's dominator are back together, its mask serves again.
  Mask MaskOf(BlockId block, LoopId region, const std::vector<Arrival>& arrivals) {
    BlockId above = source_.cfg.Dominator(block);
    for (LoopId loop = source_.loops.Innermost(above); loop != region; loop = source_.loops[loop].parent) {
      above = source_.loops[loop].header;
    }
    const auto is_from_below = [&](const Arrival& arrival) {
      return source_.cfg.Dominates(above, arrival.from);
    };
    // Lanes may also have left for a block that has already run.
    const auto has_left = [&](const Arrival& arrival) {
      return is_from_below(arrival) && !source_.cfg.Dominates(above, arrival.target);
    };
    const bool rejoined =
        std::ranges::none_of(open_, is_from_below) && std::ranges::none_of(arrived_, has_left);
    return rejoined ? masks_[above] : Union(arrivals);
  }

  // The blocks of a loop or of the function, after the first. An inner loop runs when its header is met.
  void RunRegion(LoopId region, const std::vector<BlockId>& blocks) {
    for (auto next = blocks.begin() + 1; next != blocks.end(); ++next) {
      const BlockId block = *next;
      const LoopId loop = source_.loops.Innermost(block);
      if (loop != region && (source_.loops[loop].header != block || source_.loops[loop].parent != region))
        continue;
      const std::vector<Arrival> arrivals = Take(block);
      const Values& parameters = function_.blocks[block].parameters;
      for (size_t i = 0; i < parameters.size(); ++i) values_[parameters[i]] = Blend(arrivals, i);
      const Mask mask = MaskOf(block, region, arrivals);
      loop == region ? RunBlock(block, mask) : RunLoop(loop, mask);
    }
  }

  // Runs `body` unless the condition is false. The values that it gives `defined` stay usable afterwards.
  Values Guard(ValueId condition, const Values& defined, const std::function<Values()>& body) {
    if (condition == kAlways) return body();
    Values results = code_.If(condition, [&] {
      Values made = body();
      for (const ValueId value : defined) made.push_back(values_[value].value);
      return made;
    });
    for (auto value = defined.rbegin(); value != defined.rend(); ++value) {
      values_[*value].value = results.back();
      results.pop_back();
    }
    return results;
  }

  void GiveUpUnless(const Lanes& condition, ValueId mask) {
    ValueId fails = code_.Not(condition.value);
    if (condition.spread != Spread::kUniform) fails = code_.Make(Op::kAny, ir::kBool, {Both(mask, fails)});
    code_.ReturnIf(fails, {code_.Bool(false)});
  }

  void RunInstruction(const ir::Instruction& instruction, ValueId mask) {
    std::vector<Lanes> operands;
    operands.reserve(instruction.operands.size());
    for (const ValueId operand : instruction.operands) operands.push_back(values_[operand]);
    code_.SetLocation(instruction.location);
    const auto memory = instruction.As<ir::MemoryId>();
    if (instruction.op == Op::kStore) return code_.Store(memory, operands[0], operands[1], mask);
    if (instruction.op == Op::kCheck) return GiveUpUnless(operands[0], mask);
    KL_INVARIANT(!ir::HasEffect(instruction.op));
    const ir::Value& result = function_.values[instruction.result()];
    const Lanes lanes = instruction.op == Op::kLoad ? code_.Load(memory, result.type, operands[0], mask)
                                                    : code_.Compute(instruction, result.type, operands);
    code_.Named(lanes.value, result.name);
    values_[instruction.result()] = lanes;
  }

  void RunBlock(BlockId id, const Mask& mask) {
    const ir::Block& block = function_.blocks[id];
    masks_[id] = mask;
    Values defined;
    bool is_dear = block.instructions.size() > kWorthSkipping;
    for (const ir::Instruction& instruction : block.instructions) {
      defined = defined + instruction.results;
      is_dear = is_dear || !ir::IsPure(instruction.op) || ir::IsSlow(instruction.op);
    }
    Guard(is_dear ? AnyLane(mask) : mask.scalar, defined, [&] {
      for (const ir::Instruction& instruction : block.instructions) RunInstruction(instruction, mask.vector);
      return Values{};
    });
    const ir::Terminator& end = block.terminator;
    if (end.exit == ir::Exit::kReturn) open_.push_back({id, kNo<BlockId>, &end.operands, mask});
    for (size_t i = 0; i < end.edges.size(); ++i) {
      Mask taken = mask;
      if (end.exit == ir::Exit::kBranch) {
        const Lanes condition = values_[end.operands[0]];
        ValueId& part = condition.spread == Spread::kUniform ? taken.scalar : taken.vector;
        part = Both(part, i == 0 ? condition.value : code_.Not(condition.value));
      }
      open_.push_back({id, end.edges[i].target, &end.edges[i].arguments, taken});
    }
  }

  // The values of a loop that are used after it.
  Values Escaping(LoopId loop) const {
    Values escaping;
    const auto note = [&](ValueId value) {
      if (source_.IsDefinedIn(loop, value) &&
          std::find(escaping.begin(), escaping.end(), value) == escaping.end()) {
        escaping.push_back(value);
      }
    };
    for (const BlockId id : source_.cfg.order()) {
      if (!source_.loops.Contains(loop, id)) ir::ForEachUse(function_.blocks[id], note);
      for (const ir::Edge& edge : function_.blocks[id].terminator.edges) {
        if (!source_.loops.Contains(loop, edge.target))
          std::for_each(edge.arguments.begin(), edge.arguments.end(), note);
      }
    }
    return escaping;
  }

  void RunLoop(LoopId loop, const Mask& mask) {
    const Values escaping = Escaping(loop);
    std::vector<Arrival> outer = std::exchange(open_, {});
    const ValueId outer_running = running_;
    const Values taken = Guard(AnyLane(mask), escaping, [&] { return Iterate(loop, mask.vector, escaping); });
    running_ = outer_running;
    masks_[source_.loops[loop].header] = mask;
    for (size_t i = 0; i < open_.size(); ++i) {
      open_[i].mask = findings_.diverges[loop] ? Mask{kAlways, taken[i]} : Mask{taken[i], mask.vector};
    }
    open_.insert(open_.begin(), outer.begin(), outer.end());
  }

  // Writes the loop itself. Leaves its exits open, and gives the condition of each: a vector if the loop
  // diverges.
  Values Iterate(LoopId loop, ValueId entering, const Values& escaping) {
    const BlockId header = source_.loops[loop].header;
    const Values& parameters = function_.blocks[header].parameters;
    const bool diverges = findings_.diverges[loop];
    const BlockId before = code_.block();
    const BlockId top = code_.AddBlock();
    code_.function().blocks[top].unroll = function_.blocks[header].unroll;
    Values first;
    for (const ValueId parameter : parameters) {
      const Lanes entry = values_[parameter];
      first.push_back(findings_.varies[parameter] ? code_.Vector(entry) : entry.value);
      Receive(top, parameter, findings_.varies[parameter] ? Spread::kVarying : entry.spread);
    }
    if (diverges) first.push_back(AsVector({kAlways, entering}));
    const ValueId running = running_ =
        diverges ? code_.AddParameter(top, code_.TypeOf(first.back())) : entering;
    code_.MoveTo(top);
    RunBlock(header, {kAlways, running});
    const BlockId after = code_.AddBlock();
    const bool has_left = !diverges && LeaveAtHeader(loop, after);
    RunRegion(loop, source_.loops[loop].blocks);

    const std::vector<Arrival> repeating = Take(header);
    const Mask again = Union(repeating);
    Values next = NextValues(parameters, repeating);
    if (again.vector != running || !std::all_of(open_.begin(), open_.end(), [&](const Arrival& exit) {
          return exit.mask.vector == running;
        })) {
      findings_.diverges[loop] = true;
    }
    Values taken;
    if (diverges) {
      next.push_back(AsVector(again));
      taken = KeepLeavers(top, escaping, next);
    } else {
      for (const Arrival& exit : open_) taken.push_back(OrTrue(exit.mask.scalar));
    }
    has_left ? code_.Jump(top, next) : code_.Branch(OrTrue(AnyLane(again)), {top, next}, {after});
    code_.MoveTo(before);
    code_.Jump(top, first + code_.Zeros(code_.TypesOf({next.begin() + std::ssize(first), next.end()})));
    code_.MoveTo(after);
    return taken;
  }

  // A loop that all lanes leave together at its header keeps that shape, which drivers know how to unroll.
  bool LeaveAtHeader(LoopId loop, BlockId after) {
    const BlockId header = source_.loops[loop].header;
    for (const BlockId id : source_.loops[loop].blocks) {
      for (const ir::Edge& edge : function_.blocks[id].terminator.edges) {
        if (id != header && !source_.loops.Contains(loop, edge.target)) return false;
      }
    }
    if (open_.size() != 2 || open_[0].mask.vector != running_) return false;
    const size_t staying = source_.loops.Contains(loop, open_[0].target) ? 0 : 1;
    if (source_.loops.Contains(loop, open_[1 - staying].target)) return false;
    const BlockId body = code_.AddBlock();
    code_.Branch(open_[staying].mask.scalar, {body}, {after});
    code_.MoveTo(body);
    for (Arrival& arrival : open_) arrival.mask.scalar = kAlways;
    return true;
  }

  Values NextValues(const Values& parameters, const std::vector<Arrival>& repeating) {
    Values next;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const Lanes lanes = Blend(repeating, i);
      const Spread spread = values_[parameters[i]].spread;
      next.push_back(spread == Spread::kVarying ? code_.Vector(lanes) : lanes.value);
      if (spread != Spread::kVarying && spread != lanes.spread) findings_.varies[parameters[i]] = true;
    }
    return next;
  }

  // Lanes leave in different iterations, so the loop also carries each lane's last values and its exit.
  Values KeepLeavers(BlockId top, const Values& escaping, Values& next) {
    for (const ValueId value : escaping) {
      const ValueId now = code_.Vector(values_[value]);
      next.push_back(code_.Select(running_, now, code_.AddParameter(top, code_.TypeOf(now))));
      values_[value] = {next.back(), Spread::kVarying};
    }
    Values taken;
    for (const Arrival& exit : open_) {
      const ValueId now = AsVector(exit.mask);
      next.push_back(code_.Binary(Op::kOr, now, code_.AddParameter(top, code_.TypeOf(now))));
      taken.push_back(next.back());
    }
    return taken;
  }

  const analysis::Structure& source_;
  const ir::Function& function_;
  Findings& findings_;
  LaneWriter code_;
  IdVector<ValueId, Lanes> values_;
  IdVector<BlockId, Mask> masks_;
  std::vector<Arrival> open_;
  std::vector<Arrival> arrived_;
  ValueId running_ = kAlways;  // The lanes of the innermost loop's iteration, of which there is at least one.
};

}  // namespace

ir::Function Widen(const ir::Module& module, const ir::Function& function,
                   const std::vector<Spread>& parameters, uint32_t lanes, uint32_t stride,
                   const std::vector<ir::MemoryId>& blended) {
  const analysis::Structure source(function);
  KL_INVARIANT(source.cfg.IsReducible());
  KL_INVARIANT(FindUpdateBeforeCheck(source, [](const ir::Instruction&) { return true; }) == nullptr);
  Findings findings{IdVector<ValueId, bool>(function.values.size()),
                    IdVector<LoopId, bool>(source.loops.all().size())};
  while (true) {
    const Findings assumed = findings;
    ir::Function wide{.name = function.name, .inlining = ir::Inlining::kRequired};
    Widener(LaneWriter(module, wide, lanes, blended), source, findings).Run(parameters, stride);
    if (findings == assumed) return wide;
  }
}

const ir::Instruction* FindUpdateBeforeCheck(const analysis::Structure& source,
                                             const std::function<bool(const ir::Instruction&)>& remains) {
  std::set<ir::MemoryId> loaded;
  ir::ForEachInstruction(source.function, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::kLoad) loaded.insert(instruction.As<ir::MemoryId>());
  });
  const ir::Instruction* update = nullptr;
  // The blocks in the order that lanes take them. Those of a loop come round again.
  std::vector<BlockId> order;
  for (const BlockId block : source.cfg.order()) {
    const LoopId loop = source.loops.Innermost(block);
    if (loop == kNo<LoopId>) {
      order.push_back(block);
    } else if (source.loops[loop].header == block && source.loops[loop].parent == kNo<LoopId>) {
      for (int turn = 0; turn < 2; ++turn)
        std::ranges::copy(source.loops[loop].blocks, std::back_inserter(order));
    }
  }
  for (const BlockId block : order) {
    for (const ir::Instruction& instruction : source.function.blocks[block].instructions) {
      if (instruction.op == Op::kStore && loaded.contains(instruction.As<ir::MemoryId>()))
        update = &instruction;
      if (instruction.op == Op::kCheck && update != nullptr && remains(instruction)) return update;
    }
  }
  return nullptr;
}

}  // namespace kernlift::schedule
