#include "translator/ir/printer.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "translator/ir/bits.h"
#include "translator/ir/lexer.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/support/format.h"

namespace kernlift::ir {
namespace {

/// Spells the hints of one kind of thing so that they differ and `HintOf` gives each back.
class Spellings {
 public:
  explicit Spellings(char sigil) : sigil_(sigil) {}

  std::string Add(const std::string& hint) {
    std::string name = hint.empty() ? std::to_string(nameless_++) : hint;
    if (!hint.empty()) {
      const int earlier = seen_[hint]++;
      if (earlier > 0 || HintOf(hint) != hint) name += Format(".{}", earlier);
    }
    return sigil_ + (std::ranges::all_of(name, IsWordCharacter) ? name : Quote(name));
  }

 private:
  char sigil_;
  int nameless_ = 0;
  std::unordered_map<std::string, int> seen_;
};

template <typename Id, typename T>
IdVector<Id, std::string> SpellAll(char sigil, const IdVector<Id, T>& items) {
  Spellings spellings(sigil);
  IdVector<Id, std::string> names;
  for (const T& item : items) names.Add(spellings.Add(item.name));
  return names;
}

template <typename Id>
std::string Lookup(const IdVector<Id, std::string>& names, Id id) {
  return names.Has(id) ? names[id] : Format("?{}", Index(id));
}

template <typename Float>
std::optional<std::string> FloatLiteral(Float value, std::string_view suffix) {
  if (!std::isfinite(value)) return std::nullopt;
  const std::string digits = Format("{}", value);
  return Format("{}{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

std::optional<std::string> Literal(Kind kind, int64_t bits) {
  switch (kind) {
    case Kind::kBool: return bits != 0 ? "true" : "false";
    case Kind::kI32: return std::to_string(bits);
    case Kind::kI64: return Format("{}L", bits);
    case Kind::kF32: return FloatLiteral(FloatOf(bits), "f");
    case Kind::kF64: return FloatLiteral(DoubleOf(bits), "");
    case Kind::kRef: return "null";
  }
  KL_UNREACHABLE();
}

std::string At(LocationId location) {
  return location == kNo<LocationId> ? "" : Format(" at !{}", Index(location));
}

std::string Spell(const ExceptionArgument& argument) {
  if (argument.is_null) return "null";
  if (argument.cause)
    return Format("cause {} {}", Quote(argument.cause->class_name), Quote(argument.cause->constructor));
  std::vector<std::string> pieces;
  pieces.reserve(argument.pieces.size());
  for (const TextPiece& piece : argument.pieces) {
    pieces.push_back(piece.type ? std::string(NameOf(*piece.type)) : Quote(piece.text));
  }
  return "(" + Join(pieces, " ") + ")";
}

class Printer {
 public:
  explicit Printer(const Module& module)
      : module_(module),
        functions_(SpellAll('@', module.functions)),
        memories_(SpellAll('@', module.memories)),
        scalars_(SpellAll('@', module.scalars)) {}

  std::string Run() {
    text_ = Format("form {}\n", kFormNames.at(Index(module_.form)));
    const auto& [x, y, z] = module_.group_size;
    if (x != 0) text_ += Format("group {} {} {}\n", x, y, z);
    if (module_.registers != 0) text_ += Format("registers {}\n", module_.registers);
    if (module_.stops_after_fault) text_ += "stops_after_fault\n";
    for (const MemoryId id : module_.memories.ids()) PrintMemory(id);
    PrintTables();
    for (const FunctionId id : module_.functions.ids()) PrintFunction(id);
    return std::move(text_);
  }

 private:
  void PrintMemory(MemoryId id) {
    const Memory& memory = module_.memories[id];
    text_ +=
        Format("memory {} {} {}", memories_[id], kSpaceNames.at(Index(memory.space)), NameOf(memory.element));
    if (memory.slots != 1) text_ += Format(" slots {}", memory.slots);
    if (memory.capacity != 0) text_ += Format(" capacity {}", memory.capacity);
    if (memory.prefers_constant) text_ += " constant";
    if (memory.is_streamed) text_ += " streamed";
    if (memory.moves_in_pieces) text_ += " pieces";
    if (memory.is_log) text_ += " log";
    if (memory.is_volatile) text_ += " volatile";
    if (memory.hand_over == HandOver::kData) text_ += " handed";
    if (memory.hand_over == HandOver::kOrdered) text_ += " ordered";
    if (memory.hand_over == HandOver::kSignal) text_ += " signal";
    if (memory.holds_refs) text_ += " refs";
    for (const MemoryId holder : memory.holders) text_ += " holder " + memories_[holder];
    text_ += At(memory.location) + "\n";
  }

  void PrintTables() {
    for (const ScalarId id : module_.scalars.ids()) {
      text_ += Format("scalar {} {}{}\n", scalars_[id], NameOf(module_.scalars[id].type),
                      module_.scalars[id].is_opaque ? " opaque" : "");
    }
    for (const SiteId id : module_.sites.ids()) {
      const ExceptionRecipe& site = module_.sites[id];
      text_ += Format("site ^{} {} {}", Index(id), Quote(site.class_name), Quote(site.constructor));
      for (const ExceptionArgument& argument : site.arguments) text_ += " " + Spell(argument);
      text_ += "\n";
    }
    for (const LocationId id : module_.locations.ids()) {
      const auto& [frame, caller] = module_.locations[id];
      text_ += Format("location !{} {} {} {} {}{}\n", Index(id), Quote(frame.class_name), Quote(frame.method),
                      Quote(frame.file), frame.line, At(caller));
    }
    for (const SymbolId id : module_.symbols.ids()) {
      const auto& [owner, name, descriptor] = module_.symbols[id];
      text_ += Format("symbol #{} {} {} {}\n", Index(id), Quote(owner), Quote(name), Quote(descriptor));
    }
  }

  void NameValues() {
    values_ = IdVector<ValueId, std::string>(function_->values.size(), "?");
    literals_.clear();
    std::unordered_set<ValueId> used;
    for (const Block& block : function_->blocks)
      ForEachUse(block, [&](ValueId value) { used.insert(value); });
    ForEachInstruction(*function_, [&](const Instruction& instruction) {
      if (instruction.op != Op::kConstant || instruction.results.size() != 1) return;
      const ValueId value = instruction.result();
      if (!values_.Has(value) || !used.contains(value)) return;
      const auto& [type, name] = function_->values[value];
      const std::optional<std::string> literal = Literal(type.kind, instruction.immediate);
      if (!literal || type.lanes != 1 || !name.empty()) return;
      values_[value] = *literal;
      literals_.insert(value);
    });
    Spellings spellings('%');
    for (const Block& block : function_->blocks) {
      ForEachDefinition(block, [&](ValueId value) {
        if (values_.Has(value) && !literals_.contains(value)) {
          values_[value] = spellings.Add(function_->values[value].name);
        }
      });
    }
  }

  Type TypeOf(ValueId value) const { return values_.Has(value) ? function_->values[value].type : Type{}; }

  std::vector<std::string> Names(const std::vector<ValueId>& values) const {
    std::vector<std::string> names;
    names.reserve(values.size());
    for (const ValueId value : values) names.push_back(Lookup(values_, value));
    return names;
  }

  std::string Parameters(const Block& block) const {
    std::vector<std::string> parts = Names(block.parameters);
    for (size_t i = 0; i < parts.size(); ++i) parts[i] += ": " + ToString(TypeOf(block.parameters[i]));
    return "(" + Join(parts, ", ") + ")";
  }

  void PrintFunction(FunctionId id) {
    function_ = &module_.functions[id];
    NameValues();
    text_ += "\nfunc " + functions_[id];
    text_ += function_->blocks.empty() ? "()" : Parameters(function_->blocks[kEntryBlock]);
    for (size_t i = 0; i < function_->results.size(); ++i) {
      text_ += (i == 0 ? " -> " : ", ") + ToString(function_->results[i]);
    }
    if (function_->is_item) text_ += " item";
    text_ += function_->inlining == Inlining::kRequired ? " inline {\n" : " {\n";
    for (const BlockId block : function_->blocks.ids()) PrintBlock(block);
    text_ += "}\n";
  }

  void PrintBlock(BlockId id) {
    const Block& block = function_->blocks[id];
    if (id != kEntryBlock) {
      text_ += Format("b{}{}:", Index(id), block.parameters.empty() ? "" : Parameters(block));
      if (block.unroll != Unroll::kUnspecified) {
        text_ += block.unroll == Unroll::kFully ? " unroll fully" : Format(" unroll {}", block.unroll);
      }
      text_ += "\n";
    }
    for (const Instruction& instruction : block.instructions) PrintInstruction(instruction);
    std::vector<std::string> parts = Names(block.terminator.operands);
    for (const Edge& edge : block.terminator.edges) {
      parts.push_back(Format("b{}", Index(edge.target)));
      if (!edge.arguments.empty()) parts.back() += "(" + Join(Names(edge.arguments), ", ") + ")";
    }
    text_ += Format("  {}", kExitNames.at(Index(block.terminator.exit)));
    EndLine(parts, block.terminator.location);
  }

  void PrintInstruction(const Instruction& instruction) {
    if (instruction.results.size() == 1 && literals_.contains(instruction.result())) return;
    text_ += instruction.results.empty() ? "  " : "  " + Join(Names(instruction.results), ", ") + " = ";
    text_ += InfoOf(instruction.op).name;
    for (const ValueId result : instruction.results) text_ += "." + ToString(TypeOf(result));
    if (instruction.op == Op::kAtomic) text_ += Format(" {}", kAtomicNames.at(Index(instruction.atomic)));
    std::vector<std::string> parts = Names(instruction.operands);
    if (std::string immediate = SpellImmediate(instruction); !immediate.empty()) {
      parts.insert(parts.begin(), std::move(immediate));
    }
    EndLine(parts, instruction.location);
  }

  void EndLine(const std::vector<std::string>& parts, LocationId location) {
    text_ += (parts.empty() ? "" : " ") + Join(parts, ", ") + At(location) + "\n";
  }

  std::string SpellImmediate(const Instruction& instruction) const {
    const int64_t number = instruction.immediate;
    switch (ImmediateOf(instruction.op, module_.form)) {
      case Immediate::kNone: return "";
      case Immediate::kWrapping: return number == kNoWrap ? "nowrap" : "";
      case Immediate::kBits:
        return Literal(instruction.results.empty() ? Kind::kI64 : TypeOf(instruction.result()).kind, number)
            .value_or(Format("0x{:x}", static_cast<uint64_t>(number)));
      case Immediate::kNumber: return std::to_string(number);
      case Immediate::kScalar: return Lookup(scalars_, instruction.As<ScalarId>());
      case Immediate::kMemory: return Lookup(memories_, instruction.As<MemoryId>());
      case Immediate::kFunction: return Lookup(functions_, instruction.As<FunctionId>());
      case Immediate::kSite: return Format("^{}", number);
      case Immediate::kSymbol: return Format("#{}", number);
      case Immediate::kMath: return std::string(InfoOf(instruction.As<MathFunction>()).name);
      case Immediate::kPrimitive: return std::string(NameOf(instruction.As<Primitive>()));
    }
    KL_UNREACHABLE();
  }

  const Module& module_;
  IdVector<FunctionId, std::string> functions_;
  IdVector<MemoryId, std::string> memories_;
  IdVector<ScalarId, std::string> scalars_;
  const Function* function_ = nullptr;
  IdVector<ValueId, std::string> values_;
  std::unordered_set<ValueId> literals_;
  std::string text_;
};

}  // namespace

std::string Print(const Module& module) { return Printer(module).Run(); }

std::string ToString(Type type) {
  const std::string kind(kKindNames.at(Index(type.kind)));
  return type.lanes == 1 ? kind : Format("{}x{}", kind, type.lanes);
}

}  // namespace kernlift::ir
