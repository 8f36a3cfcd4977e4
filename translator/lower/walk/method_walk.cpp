#include "translator/lower/walk/method_walk.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "translator/lift/lift.h"
#include "translator/lower/calls/tail_calls.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/suppression.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/state/problems.h"
#include "translator/lower/walk/operations.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

namespace {

constexpr size_t kMaxCases = 512;
/// Setting up a walk takes time for the code that it then leaves out, too.
constexpr size_t kValuesPerStep = 4;

class Walk {
 public:
  Walk(Round& round, const WalkRequest& request, Instance& instance, ir::Function& function)
      : request_(request),
        source_(request.lifted.function),
        scope_(round, instance, function, request.key.path),
        code_(scope_.code),
        data_(source_.values.size()),
        definitions_(source_.values.size(), nullptr),
        joins_(source_.blocks.size()) {
    if (request.key.path != kNo<ir::LocationId>) scope_.catcher = &escapes_;
  }

  bool Run() {
    joins_[ir::kEntryBlock].Arrive(code_, code_.AddParameters(ir::kEntryBlock, request_.key.arguments));
    for (const BlockId block : request_.lifted.cfg.order()) {
      if (Enter(block)) LowerBlock(source_.blocks[block]);
    }
    Finish();
    Charge(data_.size() / kValuesPerStep);
    return is_stable_;
  }

 private:
  /// What a branch has shown of a reference, or `addSuppressed` has made of it, in the blocks that `block`
  /// dominates.
  struct Refinement {
    BlockId block{};
    Datum datum;
  };

  bool IsLoopHeader(BlockId block) const {
    const ir::Cfg& cfg = request_.lifted.cfg;
    return request_.loops.contains(block) || std::ranges::any_of(cfg.Predecessors(block), [&](BlockId from) {
             return cfg.PositionOf(from) >= cfg.PositionOf(block);
           });
  }

  bool Enter(BlockId block) {
    current_ = block;
    Join& join = joins_[block];
    if (!join.IsReached() && !request_.loops.contains(block)) return false;
    Data data;
    if (IsLoopHeader(block)) {
      Data& types = request_.loops[block];
      join.Cover(types);
      const BlockId header = headers_[block] = code_.AddBlock();
      join.JumpTo(code_, header, types);
      code_.MoveTo(header);
      data = code_.AddParameters(header, types);
    } else {
      data = join.Close(code_);
    }
    if (block == lift::kBodyBlock) depth_ = data.back().value;
    Define(source_.blocks[block].parameters, std::move(data));
    return true;
  }

  void Define(const std::vector<ValueId>& values, Data data) {
    for (size_t i = 0; i < values.size(); ++i) {
      Datum& datum = data_[values[i]] = std::move(data.at(i));
      if (HoldsException(scope_, {&datum, 1})) exception_holders_.emplace_back(values[i], current_);
      if (datum.is_reference || code_.Known(datum.value)) continue;
      std::string& name = code_.function().values[datum.value].name;
      if (name.empty()) name = source_.values[values[i]].name;
    }
  }

  const Datum& Get(ValueId value) const {
    if (const auto found = refinements_.find(value); found != refinements_.end()) {
      for (auto latest = found->second.rbegin(); latest != found->second.rend(); ++latest) {
        if (request_.lifted.cfg.Dominates(latest->block, current_)) return latest->datum;
      }
    }
    return data_[value];
  }

  Data Get(const std::vector<ValueId>& values) const {
    Data data;
    data.reserve(values.size());
    for (const ValueId value : values) data.push_back(Get(value));
    return data;
  }

  /// Spends so many steps, and one for each value and block that has been made since the last time.
  void Charge(size_t steps) {
    const size_t made = code_.function().values.size() + code_.function().blocks.size();
    Spend(scope_.round, steps + made - std::exchange(charged_, made));
  }

  /// The method that an instruction of the user's calls by name.
  std::optional<Frame> CalleeOf(const ir::Instruction* instruction) const {
    if (instruction == nullptr || (instruction->op != Op::kInvoke && instruction->op != Op::kInvokeVirtual))
      return std::nullopt;
    const ir::Module& module = scope_.tables.module();
    if (scope_.round.translation.authors.Of(module.locations[instruction->location].frame.class_name) !=
        Author::kUser)
      return std::nullopt;
    const ir::Symbol& symbol = module.symbols[instruction->As<ir::SymbolId>()];
    return Frame{classfile::JavaName(symbol.owner), classfile::ToUtf8(symbol.name)};
  }

  /// Runs `lower`, and says whether it got through. The user's code is lowered further after a refusal, to
  /// find the other lines that cannot run. A library is left at once, since the user can only drop the call.
  template <typename Lower>
  bool Attempt(const ir::Instruction* instruction, const Lower& lower) {
    const Author author = scope_.instance.author;
    try {
      lower();
      return true;
    } catch (Refusal& refusal) {
      // What class files cannot tell is no verdict, and a third party's code may go on to give one.
      const bool is_open = refusal.diagnostic().code == codes::kCannotSuppose;
      if (author == Author::kPlatform || (author == Author::kThirdParty && !is_open)) {
        refusal.AddFrames(ir::PathOf(scope_.tables.module(), code_.location()));
        throw;
      }
      NoteProblem(scope_, refusal, CalleeOf(instruction));
    } catch (const AlreadyRefused&) {
      if (author == Author::kPlatform) throw;
    }
    code_.MoveTo(code_.AddBlock());
    return false;
  }

  void LowerBlock(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      code_.SetLocation(instruction.location);
      Data results;
      const bool lowered = Attempt(&instruction, [&] {
        Data operands = Get(instruction.operands);
        Charge(1 + CountObjects(operands));
        if (IsTailCall(scope_, request_.method, source_, block, instruction, operands)) {
          Recurse(instruction, std::move(operands));
        } else if (instruction.op == Op::kSuppress) {
          Suppress({scope_, operands[0], operands[1], request_.key.arguments, Same});
        } else {
          results = LowerInstruction(scope_, source_, instruction, std::move(operands));
        }
      });
      if (code_.IsDead()) return;
      for (const ValueId result : instruction.results) {
        definitions_[result] = &instruction;
        if (!lowered) results.push_back(scope_.Unknown(source_.values[result].type));
      }
      Define(instruction.results, std::move(results));
    }
    code_.SetLocation(block.terminator.location);
    Attempt(nullptr, [&] { LowerExit(block.terminator); });
  }

  /// Every live variable is a parameter of each join, so a change to the values at hand reaches all later
  /// code.
  void Suppress(const Suppression& suppression) {
    for (const auto& [value, home] : exception_holders_) {
      if (!request_.lifted.cfg.Dominates(home, current_)) continue;
      Datum datum = Get(value);
      if (suppression.ApplyTo(datum)) refinements_[value].push_back({current_, std::move(datum)});
    }
  }

  /// Jumps back to the method's start, which takes the depth of the calls after their arguments.
  void Recurse(const ir::Instruction& call, Data arguments) {
    if (!request_.method.method->Is(classfile::kStatic)) arguments[0].nullable = false;
    arguments.push_back(code_.Wrap(IsEuclidean(call) ? depth_ : Deepen(scope_, depth_)));
    Transfer(lift::kBodyBlock, std::move(arguments));
  }

  /// Whether the call replaces a parameter by a remainder of a division by it, as in `gcd(b, a % b)`. That
  /// cannot go on for ever, as long as all such calls shrink the same one.
  bool IsEuclidean(const ir::Instruction& call) {
    const std::vector<ValueId>& parameters = source_.blocks[lift::kBodyBlock].parameters;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const ir::Instruction* given = definitions_[call.operands[i]];
      if (given != nullptr && given->op == Op::kRem && source_.values[parameters[i]].type.IsInteger() &&
          data_[given->operands[1]].value == data_[parameters[i]].value && shrinking_.value_or(i) == i) {
        shrinking_ = i;
        return true;
      }
    }
    return false;
  }

  void LowerExit(const ir::Terminator& exit) {
    Data operands = Get(exit.operands);
    if (exit.exit == ir::Exit::kThrow) return Raise(scope_, operands[0]);
    if (exit.exit == ir::Exit::kReturn) {
      if (operands.empty()) operands.push_back(Datum::Nothing());
      if (scope_.catcher != nullptr) operands.push_back(Datum::Null());
      return returns_.Arrive(code_, std::move(operands));
    }
    const std::optional<bool> known = exit.exit == ir::Exit::kJump ? true : Decide(operands[0].value);
    std::array<BlockId, 2> arms{code_.block(), code_.block()};
    if (!known) {
      arms = {code_.AddBlock(), code_.AddBlock()};
      code_.Branch(operands[0].value, {arms[0]}, {arms[1]});
    }
    for (const bool holds : {true, false}) {
      if (known && *known != holds) continue;
      const ir::Edge& edge = exit.edges[holds ? 0 : 1];
      code_.MoveTo(arms.at(holds ? 0 : 1));
      Data data = Get(edge.arguments);
      if (edge.target == lift::kBodyBlock) data.push_back(code_.Wrap(code_.Int(0)));
      if (!known) Refine(exit.operands[0], holds, edge, data);
      Transfer(edge.target, std::move(data));
    }
  }

  /// Whether the condition that ends the current block holds, if that is the same in every launch.
  std::optional<bool> Decide(ValueId condition) const {
    const std::optional<Foresight> foresight = code_.Foresee(condition);
    if (!foresight) return std::nullopt;
    if (foresight->unread.empty()) return foresight->bits != 0;
    const Decider& decide = scope_.round.translation.decide;
    if (!decide) return std::nullopt;
    const auto& [owner, method] = request_.method;
    return decide(Format("{}.{}{} {}", owner->name, method->name, method->descriptor, Index(current_)),
                  foresight->unread);
  }

  /// Notes what taking `edge` says about a reference that `condition` tests.
  void Refine(ValueId condition, bool holds, const ir::Edge& edge, Data& passed) {
    const ir::Instruction* test = definitions_[condition];
    // `instanceof` gives an int, which a branch compares with zero.
    if ((test->op == Op::kNe || test->op == Op::kEq) && code_.Known(data_[test->operands[1]].value) == 0) {
      const ir::Instruction* widened = definitions_[test->operands[0]];
      if (widened == nullptr || widened->op != Op::kConvert) return;
      holds = holds == (test->op == Op::kNe);
      test = definitions_[widened->operands[0]];
    }
    if (test == nullptr || (test->op != Op::kIsNull && test->op != Op::kInstanceOf)) return;
    const ValueId tested = test->operands[0];
    Datum datum = Get(tested);
    if (test->op == Op::kIsNull) {
      datum.nullable = holds;
      if (holds) datum.objects.clear();
    } else {
      const std::string class_name = scope_.tables.module().symbols[test->As<ir::SymbolId>()].owner;
      datum.nullable = datum.nullable && !holds;
      std::erase_if(datum.objects,
                    [&](const Object& object) { return scope_.IsInstance(object, class_name) != holds; });
    }
    for (size_t i = 0; i < passed.size(); ++i) {
      if (edge.arguments[i] == tested) passed[i] = datum;
    }
    if (request_.lifted.cfg.Predecessors(edge.target).size() == 1)
      refinements_[tested].push_back({edge.target, std::move(datum)});
  }

  void Transfer(BlockId target, Data data) {
    Charge(data.size() + CountObjects(data));
    const ir::Cfg& cfg = request_.lifted.cfg;
    if (cfg.PositionOf(target) > cfg.PositionOf(current_))
      return joins_[target].Arrive(code_, std::move(data));
    if (std::ranges::any_of(data, [](const Datum& datum) { return datum.CaseCount() > kMaxCases; })) {
      throw Refusal(codes::kUnboundedAllocation, "a variable of this loop holds something new on every pass",
                    "Keep numbers in the loop, and make the objects or the text after it.");
    }
    Data& types = request_.loops[target];
    const auto header = headers_.find(target);
    if (Widen(types, data) || header == headers_.end()) is_stable_ = false;
    if (is_stable_) code_.Jump(header->second, code_.Flatten(data, types));
    code_.Detach();
  }

  void Finish() {
    const std::vector<ir::Type>& declared = source_.results;
    for (Datum& exception : escapes_.Close(code_)) {
      returns_.Arrive(code_,
                      {code_.Placeholder(declared.empty() ? ir::kRef : declared[0]), std::move(exception)});
    }
    const Data results = returns_.Close(code_);
    // Recursive calls have been written for the types that were known then.
    Data& types = scope_.instance.results;
    const auto& known = scope_.knowledge.recursive_results;
    if (const auto found = known.find(request_.key); found != known.end()) types = found->second;
    if (!results.empty()) Widen(types, results);
    for (const Datum* part : PartsOf(types)) code_.function().results.push_back(part->type);
    if (results.empty()) return;
    if (!results[0].is_reference) scope_.instance.foreseen_result = code_.Foresee(results[0].value);
    code_.End(ir::Exit::kReturn, code_.Flatten(results, types));
  }

  const WalkRequest& request_;
  const ir::Function& source_;
  Scope scope_;
  Coder& code_;
  IdVector<ValueId, Datum> data_;
  IdVector<ValueId, const ir::Instruction*> definitions_;
  std::map<ValueId, std::vector<Refinement>> refinements_;
  std::vector<std::pair<ValueId, BlockId>> exception_holders_;  ///< With the blocks that define them.
  IdVector<BlockId, Join> joins_;
  std::map<BlockId, BlockId> headers_;
  Join returns_;
  Join escapes_;
  BlockId current_ = ir::kEntryBlock;
  ValueId depth_ = kNo<ValueId>;     ///< How many tail calls have led here.
  std::optional<size_t> shrinking_;  ///< The parameter that `IsEuclidean` has found.
  size_t charged_ = 0;
  bool is_stable_ = true;
};

}  // namespace

bool WalkMethod(Round& round, const WalkRequest& request, Instance& instance, ir::Function& function) {
  return std::make_unique<Walk>(round, request, instance, function)->Run();
}

}  // namespace kernlift::lower
