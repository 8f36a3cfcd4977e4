#include "translator/emit/function_writer.h"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_set>

#include "translator/emit/fault_exits.h"
#include "translator/emit/huge_constants.h"
#include "translator/emit/region_loop.h"
#include "translator/emit/shuffles.h"
#include "translator/emit/structurizer.h"
#include "translator/emit/variables.h"
#include "translator/ir/op_table.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

using ir::Op;
using ir::ValueId;
using Statements = std::span<const Statement>;

constexpr ptrdiff_t kNamesPerLine = 8;

std::string Barrier(int64_t fences) {
  if ((fences & ir::kGlobalFence) == 0) return "barrier(CLK_LOCAL_MEM_FENCE);";
  return Format("barrier({}CLK_GLOBAL_MEM_FENCE);",
                (fences & ir::kLocalFence) != 0 ? "CLK_LOCAL_MEM_FENCE | " : "");
}

class FunctionWriter {
 public:
  FunctionWriter(const Unit& unit, ir::FunctionId id, Listing& listing)
      : unit_(unit),
        id_(id),
        function_(unit.module.functions[id]),
        cfg_(function_),
        structure_(Structurize(function_, cfg_)),
        variables_(function_, cfg_),
        exits_(function_, variables_),
        namer_(&unit.interface.namer()),
        names_(function_.values.size()),
        narrow_(FindNarrowShuffles(unit.module, function_)),
        is_huge_(FindFollowersOfHugeConstants(function_)),
        listing_(listing) {}

  void Write() {
    listing_.Add("");
    IsKernel() ? unit_.interface.OpenKernel(listing_) : OpenFunction();
    exits_.DeclareSlots(listing_);
    if (IsKernel() && unit_.region) {
      WriteRegionLoop();
    } else {
      DeclareVariables();
      WriteScope(kFunctionScope);
    }
    exits_.Write(listing_);
    listing_.Close();
  }

 private:
  bool IsKernel() const { return id_ == ir::kKernelFunction; }
  ir::Type TypeOf(ValueId value) const { return function_.values[value].type; }
  Statements StatementsOf(ScopeId scope) const { return structure_.scopes[scope].statements; }
  const ir::Terminator& TerminatorOf(const Statement& statement) const {
    return function_.blocks[statement.block].terminator;
  }
  const std::string& NameOf(ValueId value) {
    if (names_[value].empty()) names_[value] = namer_.Name(function_.values[value].name);
    return names_[value];
  }
  std::string Declaration(ValueId value) { return TypeName(TypeOf(value)) + " " + NameOf(value); }

  void OpenFunction() {
    const Usage::OfFunction& usage = unit_.usage.functions[id_];
    std::vector<std::string> parameters;
    if (usage.needs_context) parameters.emplace_back(Interface::kContextParameter);
    if (unit_.faults.TakesPath(id_)) parameters.push_back(unit_.faults.PathParameter());
    for (const ValueId value : function_.blocks[ir::kEntryBlock].parameters)
      parameters.push_back(Declaration(value));
    for (size_t i = 1; i < function_.results.size(); ++i) {
      parameters.push_back(Format("{}* kl_result{}", TypeName(function_.results[i]), i));
    }
    if (function_.inlining == ir::Inlining::kRequired) {
      listing_.Add("__attribute__((always_inline))");
    } else if (usage.is_out_of_line) {
      listing_.Add("__attribute__((noinline))");
    }
    listing_.Open(Format("{} {}({})", function_.results.empty() ? "void" : TypeName(function_.results[0]),
                         unit_.interface.NameOf(id_), parameters.empty() ? "void" : Join(parameters, ", ")));
  }

  // Barrier regions take turns with two flags, so that a fast item cannot raise the one that a slow item has
  // yet to read.
  void WriteRegionLoop() {
    listing_.Add("local int kl_stop[2];");
    listing_.Add(
        "if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) kl_stop[0] = kl_stop[1] = 0;");
    listing_.Add(Barrier(ir::kLocalFence));
    listing_.Open("for (int kl_step = 0, kl_round = 0;; kl_round ^= 1)");
    const Usage::OfFunction& region = unit_.usage.functions[*unit_.region];
    listing_.Add(Format("kl_step = {}({}kl_step);", unit_.interface.NameOf(*unit_.region),
                        region.needs_context ? Interface::ContextIn(id_) + ", " : ""));
    if (region.may_fault)
      listing_.Add(Format("if ({}) atomic_xchg(&kl_stop[kl_round], 1);", Interface::FailureIn(id_)));
    listing_.Add(Barrier(function_.blocks[ir::kEntryBlock].instructions.back().immediate));
    listing_.Add(Format("if (kl_stop[kl_round] | (kl_step == {})) return;", kFinished));
    listing_.Close();
  }

  // All variables come first. A jump out of a block that declared one would first go to code that ends the
  // variable's life, and on from there by a switch. NVIDIA's compiler keeps many of those switches, and a
  // large kernel with checks then takes half as long again.
  void DeclareVariables() {
    std::map<std::string, std::vector<std::string>> names_by_type;
    for (const ValueId value : variables_.locals())
      names_by_type[TypeName(TypeOf(value))].push_back(NameOf(value));
    for (const auto& [type, names] : names_by_type) {
      for (auto next = names.begin(); next != names.end();) {
        const auto first = next;
        next += std::min(kNamesPerLine, names.end() - next);
        listing_.Add(Format("{} {};", type, Join({first, next}, ", ")));
      }
    }
  }

  void WriteScope(ScopeId scope) { WriteStatements(StatementsOf(scope)); }

  void WriteStatements(Statements statements) {
    for (const Statement& statement : statements) WriteStatement(statement);
  }

  void WriteStatement(const Statement& statement) {
    const size_t number = cfg_.PositionOf(statement.block);
    switch (statement.kind) {
      case Statement::Kind::kBlock: return WriteBlock(function_.blocks[statement.block]);
      case Statement::Kind::kMoves: return WriteMoves(TerminatorOf(statement), statement.edge);
      case Statement::Kind::kIf: return WriteIf(statement);
      case Statement::Kind::kLoop: return WriteLoop(statement);
      case Statement::Kind::kExit: return WriteExit(statement);
      case Statement::Kind::kBreak: return listing_.Add("break;", TerminatorOf(statement).location);
      case Statement::Kind::kContinue: return listing_.Add("continue;", TerminatorOf(statement).location);
      case Statement::Kind::kGoto: return listing_.Add(Format("goto kl_block{};", number));
      case Statement::Kind::kLabel: return listing_.Add(Format("kl_block{}:;", number));
      case Statement::Kind::kGotoEnd: return listing_.Add(Format("goto kl_continue{};", number));
      case Statement::Kind::kEndLabel: return listing_.Add(Format("kl_continue{}:;", number));
    }
  }

  /// Whether `statements` print nothing before an `if`, which is then their second.
  bool StartWithIf(Statements statements) const {
    return statements.size() >= 2 && statements[0].kind == Statement::Kind::kBlock &&
           statements[1].kind == Statement::Kind::kIf &&
           std::ranges::none_of(function_.blocks[statements[0].block].instructions,
                                [&](const ir::Instruction& each) { return variables_.IsStatement(each); });
  }

  std::string Condition(ValueId value, bool holds) {
    if (holds) return Read(value).text;
    if (variables_.IsInline(value)) {
      ir::Instruction opposite = variables_.DefinitionOf(value);
      if ((opposite.op == Op::kLt || opposite.op == Op::kLe) && TypeOf(opposite.operands[0]).IsInteger()) {
        opposite.op = opposite.op == Op::kLt ? Op::kLe : Op::kLt;
        std::swap(opposite.operands[0], opposite.operands[1]);
        return Compute(opposite).text;
      }
    }
    return Prefix("!", Read(value)).text;
  }

  std::string Takes(const Statement& branch, size_t edge) {
    return Condition(TerminatorOf(branch).operands[0], edge == 0);
  }

  void WriteIf(const Statement& first) {
    listing_.Open(Format("if ({})", Takes(first, first.edge)), TerminatorOf(first).location);
    WriteScope(first.body);
    for (ScopeId rest = first.otherwise; rest != kNo<ScopeId>;) {
      const Statements statements = StatementsOf(rest);
      if (statements.size() != 2 || !StartWithIf(statements)) {
        listing_.Reopen("else");
        WriteScope(rest);
        break;
      }
      const Statement& next = statements[1];
      listing_.Reopen(Format("else if ({})", Takes(next, next.edge)), TerminatorOf(next).location);
      WriteScope(next.body);
      rest = next.otherwise;
    }
    listing_.Close();
  }

  void WriteLoop(const Statement& loop) {
    const uint16_t unroll = function_.blocks[loop.block].unroll;
    if (unroll != ir::Unroll::kUnspecified) {
      listing_.Add(unroll == ir::Unroll::kFully ? "#pragma unroll" : Format("#pragma unroll {}", unroll));
    }
    Statements body = StatementsOf(loop.body);
    std::string heading = "for (;;)";
    if (StartWithIf(body) && body[1].otherwise == kNo<ScopeId>) {
      const Statements arm = StatementsOf(body[1].body);
      if (arm.size() == 1 && arm[0].kind == Statement::Kind::kBreak) {
        heading = Format("while ({})", Takes(body[1], 1 - body[1].edge));
        body = body.subspan(2);
      }
    }
    listing_.Open(heading, TerminatorOf(loop).location);
    WriteStatements(body);
    listing_.Close();
  }

  void CollectReads(ValueId value, std::unordered_set<ValueId>& reads) const {
    reads.insert(value);
    if (!variables_.IsInline(value)) return;
    for (const ValueId operand : variables_.DefinitionOf(value).operands) CollectReads(operand, reads);
  }

  // The moves happen at once, so a parameter that a later argument reads gets its new value last. Until
  // then a temporary holds it, in a block of its own that no jump leaves.
  void WriteMoves(const ir::Terminator& terminator, size_t edge) {
    const auto& [target, arguments] = terminator.edges[edge];
    const std::vector<ValueId>& parameters = function_.blocks[target].parameters;
    std::vector<bool> is_read_later(arguments.size());
    std::unordered_set<ValueId> reads;
    for (size_t i = arguments.size(); i-- > 0;) {
      is_read_later[i] = arguments[i] != parameters[i] && reads.contains(parameters[i]);
      CollectReads(arguments[i], reads);
    }
    const bool has_temporaries = std::ranges::count(is_read_later, true) > 0;
    if (has_temporaries) listing_.Open("", terminator.location);
    std::vector<std::string> delayed;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i] == parameters[i]) continue;
      std::string target_text = NameOf(parameters[i]);
      if (is_read_later[i]) {
        const std::string temporary = namer_.Name("");
        delayed.push_back(Format("{} = {};", target_text, temporary));
        target_text = Format("{} {}", TypeName(TypeOf(parameters[i])), temporary);
      }
      listing_.Add(Format("{} = {};", target_text, Read(arguments[i]).text),
                   LocationOf(arguments[i], terminator));
    }
    for (const std::string& move : delayed) listing_.Add(move, terminator.location);
    if (has_temporaries) listing_.Close();
  }

  ir::LocationId LocationOf(ValueId argument, const ir::Terminator& terminator) const {
    const bool is_computed_here =
        variables_.IsInline(argument) && !variables_.DefinitionOf(argument).operands.empty();
    return is_computed_here ? variables_.DefinitionOf(argument).location : terminator.location;
  }

  /// Leaves the function after a fault.
  std::string Leave() const {
    return function_.results.empty() ? "return;"
                                     : Format("return {};", Literal(function_.results[0], 0).text);
  }

  void WriteExit(const Statement& exit) {
    const auto& [kind, results, edges, location] = TerminatorOf(exit);
    if (kind == ir::Exit::kUnreachable) return listing_.Add(Leave(), location);
    for (size_t i = 1; i < results.size(); ++i) {
      listing_.Add(Format("*kl_result{} = {};", i, Read(results[i]).text),
                   LocationOf(results[i], TerminatorOf(exit)));
    }
    if (!results.empty()) {
      listing_.Add(Format("return {};", Read(results[0]).text), location);
    } else if (&exit != &StatementsOf(kFunctionScope).back() || !exits_.empty()) {
      listing_.Add("return;", location);
    }
  }

  void WriteWithFences(const ir::Instruction& access) {
    const bool is_load = access.op == Op::kLoad;
    if (!is_load && unit_.module.memories[access.As<ir::MemoryId>()].hand_over == ir::HandOver::kSignal)
      listing_.Add(unit_.helpers.Fence(false), access.location);
    WriteInstruction(access);
    listing_.Add(unit_.helpers.Fence(is_load), access.location);
  }

  void WriteBlock(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (!variables_.IsStatement(instruction)) continue;
      if (IsOrdered(instruction, unit_.module)) {
        WriteWithFences(instruction);
      } else {
        WriteInstruction(instruction);
      }
    }
  }

  void WriteInstruction(const ir::Instruction& instruction) {
    const std::vector<ValueId>& operands = instruction.operands;
    switch (instruction.op) {
      case Op::kBarrier: return listing_.Add(Barrier(instruction.immediate), instruction.location);
      case Op::kCheck: return WriteCheck(instruction);
      case Op::kCall: return WriteCall(instruction);
      case Op::kStore:
        return Assign(instruction, {unit_.operations.Store(ArrayOf(instruction), IndexOf(instruction),
                                                           Read(operands[1]))});
      case Op::kAtomic: {
        std::vector<Expression> arguments = ReadAll(std::span(operands).subspan(1));
        arguments.insert(arguments.begin(), ReadIndex(operands[0]));
        return Assign(instruction,
                      unit_.operations.Atomic(instruction.atomic, ArrayOf(instruction), arguments));
      }
      default: return Assign(instruction, Signed(Compute(instruction)));
    }
  }

  void Assign(const ir::Instruction& instruction, const Expression& value) {
    const std::string target = instruction.results.empty() ? "" : NameOf(instruction.result()) + " = ";
    listing_.Add(target + value.text + ";", instruction.location);
  }

  void WriteCheck(const ir::Instruction& check) {
    std::vector<Expression> operands = ReadAll(std::span(check.operands).subspan(1));
    const std::string passing = exits_.Pass(check, operands);
    std::string steps = unit_.faults.Record(unit_.interface.Read(kFaultRecord, id_), check.As<ir::SiteId>(),
                                            FaultExits::kLocationSlot, id_, operands);
    if (unit_.faults.TakesPath(id_)) {
      steps += Format("; KL_STOP({})", Interface::FailureIn(id_));
    } else if (!IsKernel()) {
      steps += Format("; {} = 1", Interface::FailureIn(id_));
    }
    const std::string label = exits_.LabelOf(Format("{}; {}", steps, Leave()));
    listing_.Add(Format("if ({}) {{ {} goto {}; }}", Condition(check.operands[0], false), passing, label),
                 check.location);
  }

  void WriteCall(const ir::Instruction& call) {
    const auto callee = call.As<ir::FunctionId>();
    const bool takes_path = unit_.faults.TakesPath(callee);
    std::vector<Expression> arguments = ReadAll(call.operands);
    if (takes_path) arguments.insert(arguments.begin(), {unit_.faults.PathFor(call, id_)});
    if (unit_.usage.functions[callee].needs_context)
      arguments.insert(arguments.begin(), {Interface::ContextIn(id_)});
    for (size_t i = 1; i < call.results.size(); ++i) arguments.push_back({"&" + NameOf(call.results[i])});
    Assign(call, Call(unit_.interface.NameOf(callee), arguments, {}));
    if (!unit_.usage.MayFault(call)) return;
    const std::string failure = Interface::FailureIn(id_);
    if (unit_.module.functions[callee].is_item) return listing_.Add(failure + " = 0;");
    listing_.Add(Format("if ({}) {}", takes_path ? Format("KL_HAS_STOPPED({})", failure) : failure, Leave()),
                 call.location);
  }

  Array ArrayOf(const ir::Instruction& access) const {
    const auto memory = access.As<ir::MemoryId>();
    return {unit_.interface.Read(Input::Of(memory), id_), unit_.module.memories[memory],
            unit_.usage.inputs.at(Input::Of(memory)).is_atomic};
  }

  Expression ReadIndex(ValueId index) {
    return is_huge_[index] ? unit_.operations.HugeIndex(Read(index)) : Read(index);
  }

  Expression IndexOf(const ir::Instruction& access) {
    const ValueId index = access.operands[0];
    if (!variables_.IsInline(index) || is_huge_[index]) return ReadIndex(index);
    const ir::Instruction& sum = variables_.DefinitionOf(index);
    if (sum.op != Op::kAdd || sum.immediate != ir::kNoWrap) return Read(index);
    return unit_.operations.Offset(Read(sum.operands[0]), Read(sum.operands[1]));
  }

  Expression Evaluate(ValueId value) {
    if (variables_.IsInline(value)) return Compute(variables_.DefinitionOf(value));
    return {NameOf(value), TypeOf(value)};
  }
  Expression Read(ValueId value) { return Signed(Evaluate(value)); }
  std::vector<Expression> ReadAll(std::span<const ValueId> values) {
    std::vector<Expression> expressions;
    for (const ValueId value : values) expressions.push_back(Read(value));
    return expressions;
  }

  Expression Compute(const ir::Instruction& instruction) {
    const ir::Type type = TypeOf(instruction.result());
    if (ReadsInput(instruction.op)) {
      const std::string text = unit_.interface.Read({instruction.op, instruction.immediate}, id_);
      return {text, type, text[0] == '(' ? Precedence::kUnary : Precedence::kPrimary};
    }
    if (ir::IsWideLoad(instruction.op))
      return unit_.operations.WideLoad(instruction.op, ArrayOf(instruction),
                                       ReadIndex(instruction.operands[0]), type);
    switch (instruction.op) {
      case Op::kConstant: return Literal(type, instruction.immediate);
      case Op::kCapacity:
        return Literal(type, unit_.module.memories[instruction.As<ir::MemoryId>()].capacity);
      case Op::kLoad: return unit_.operations.Load(ArrayOf(instruction), IndexOf(instruction), type);
      default: break;
    }
    std::vector<Expression> operands;
    operands.reserve(instruction.operands.size());
    for (const ValueId operand : instruction.operands) {
      operands.push_back(Evaluate(operand));
      operands.back().is_splat = variables_.IsSplat(operand);
      operands.back().may_have_wrapped = variables_.MayHaveWrapped(operand) || is_huge_[operand];
      operands.back().narrow = narrow_[operand];
    }
    return unit_.operations.Compute(instruction, std::move(operands), type);
  }

  const Unit& unit_;
  ir::FunctionId id_;
  const ir::Function& function_;
  ir::Cfg cfg_;
  Structure structure_;
  Variables variables_;
  FaultExits exits_;
  Namer namer_;
  IdVector<ValueId, std::string> names_;
  IdVector<ValueId, std::optional<Primitive>> narrow_;
  IdVector<ValueId, bool> is_huge_;
  Listing& listing_;
};

}  // namespace

void WriteFunction(const Unit& unit, ir::FunctionId function, Listing& listing) {
  FunctionWriter(unit, function, listing).Write();
}

}  // namespace kernlift::emit
