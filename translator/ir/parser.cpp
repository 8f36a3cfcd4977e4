#include "translator/ir/parser.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <utility>

#include "translator/ir/bits.h"
#include "translator/ir/lexer.h"
#include "translator/ir/op_table.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::ir {
namespace {

template <typename T, typename... Base>
T ToNumber(std::string_view word, Base... base) {
  T number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base...);
  if (error != std::errc() || end != word.end())
    throw SyntaxError(Format("'{}' is not a fitting number", word));
  return number;
}

template <typename Enum, typename Table, typename Name = std::identity>
std::optional<Enum> Find(const Table& table, std::string_view word, Name name = {}) {
  const auto found = std::ranges::find(table, word, name);
  if (found == table.end()) return std::nullopt;
  return static_cast<Enum>(found - table.begin());
}

template <typename T>
T Known(std::optional<T> found, std::string_view what, std::string_view word) {
  if (!found) throw SyntaxError(Format("unknown {} '{}'", what, word));
  return *found;
}

Primitive ToPrimitive(std::string_view word) {
  return Known(
      Find<Primitive>(kPrimitiveLetters, word, [](char letter) { return NameOf(PrimitiveOf(letter)); }),
      "primitive", word);
}

Type ToType(std::string_view word) {
  const size_t cross = word.find('x');
  return {Known(Find<Kind>(kKindNames, word.substr(0, cross)), "type", word),
          cross == std::string_view::npos ? uint8_t{1} : ToNumber<uint8_t>(word.substr(cross + 1))};
}

struct Literal {
  Type type;
  int64_t bits = 0;
};

Literal ToLiteral(std::string_view word) {
  if (word == "true" || word == "false") return {kBool, word == "true" ? 1 : 0};
  if (word == "null") return {kRef, 0};
  if (word.starts_with("0x")) return {kI64, static_cast<int64_t>(ToNumber<uint64_t>(word.substr(2), 16))};
  const std::string_view stem = word.substr(0, word.size() - 1);
  if (word.ends_with('L')) return {kI64, ToNumber<int64_t>(stem)};
  if (word.ends_with('f')) return {kF32, BitsOf(ToNumber<float>(stem))};
  if (word.find_first_of(".e") != std::string_view::npos) return {kF64, BitsOf(ToNumber<double>(word))};
  return {kI32, ToNumber<int32_t>(word)};
}

/// The things of one kind that have been declared, numbered in that order.
class Scope {
 public:
  explicit Scope(std::string_view what) : what_(what) {}

  void Declare(const std::string& name) {
    if (!ids_.emplace(name, ids_.size()).second)
      throw SyntaxError(Format("{} '{}' is defined twice", what_, name));
  }
  template <typename Id = int64_t>
  Id Find(const std::string& name) const {
    const auto found = ids_.find(name);
    if (found == ids_.end()) throw SyntaxError(Format("unknown {} '{}'", what_, name));
    return static_cast<Id>(found->second);
  }

 private:
  std::string_view what_;
  std::map<std::string, size_t> ids_;
};

class Parser {
 public:
  Result<Module> Run(std::string_view text) {
    try {
      for (; !text.empty(); ++line_) {
        const size_t end = std::min(text.find('\n'), text.size() - 1);
        lines_.push_back(Tokenize(text.substr(0, text[end] == '\n' ? end : end + 1)));
        text.remove_prefix(end + 1);
      }
      DeclareAll();
      for (line_ = 0; NextLine(); ++line_) {
        ParseDeclaration();
        ExpectEnd();
      }
    } catch (const SyntaxError& error) {
      return Diagnostic{.code = codes::kInternalError,
                        .cause = Format("line {}: {}", line_ + 1, error.what()),
                        .remedy = "See the text form in docs/contributing/ir.md."};
    }
    return std::move(module_);
  }

 private:
  /// Moves to the first token of this line or of the next that has one.
  bool NextLine() {
    while (line_ < lines_.size() && lines_[line_].empty()) ++line_;
    position_ = 0;
    return line_ < lines_.size();
  }
  bool AtEnd() const { return position_ == lines_[line_].size(); }
  bool Sees(char kind) const { return !AtEnd() && lines_[line_][position_].kind == kind; }
  bool SeesWord(std::string_view word) const {
    return Sees(Token::kWord) && lines_[line_][position_].text == word;
  }
  bool SeesOperand() const { return !AtEnd() && !SeesWord("at"); }
  bool Accept(char kind) { return Sees(kind) && ++position_ > 0; }
  bool AcceptWord(std::string_view word) { return SeesWord(word) && ++position_ > 0; }
  const std::string& Expect(char kind) {
    if (!Sees(kind))
      throw SyntaxError(kind == Token::kWord ? "expected a word" : Format("expected '{}'", kind));
    return lines_[line_][position_++].text;
  }
  const std::string& Word() { return Expect(Token::kWord); }
  const std::string& String() { return Expect(Token::kString); }
  void ExpectEnd() const {
    if (!AtEnd()) throw SyntaxError("expected the end of the line");
  }
  template <typename Enum, typename Table, typename Name = std::identity>
  Enum OneOf(std::string_view what, const Table& table, Name name = {}) {
    const std::string& word = Word();
    return Known(Find<Enum>(table, word, name), what, word);
  }
  LocationId At() { return AcceptWord("at") ? locations_.Find<LocationId>(Expect('!')) : kNo<LocationId>; }

  void DeclareAll() {
    for (line_ = 0; NextLine(); ++line_) {
      if (AcceptWord("func")) {
        functions_.Declare(Expect('@'));
      } else if (AcceptWord("memory")) {
        memories_.Declare(Expect('@'));
      } else if (AcceptWord("location")) {
        locations_.Declare(Expect('!'));
      }
    }
  }

  void ParseDeclaration() {
    const std::string& word = Word();
    if (word == "form") {
      module_.form = OneOf<Form>("form", kFormNames);
    } else if (word == "group") {
      for (uint32_t& extent : module_.group_size) extent = ToNumber<uint32_t>(Word());
    } else if (word == "registers") {
      module_.registers = ToNumber<uint32_t>(Word());
    } else if (word == "stops_after_fault") {
      module_.stops_after_fault = true;
    } else if (word == "memory") {
      ParseMemory();
    } else if (word == "scalar") {
      const std::string& name = Expect('@');
      scalars_.Declare(name);
      module_.scalars.Add({HintOf(name), ToPrimitive(Word()), AcceptWord("opaque")});
    } else if (word == "site") {
      ParseSite();
    } else if (word == "location") {
      Expect('!');
      module_.locations.Add({{String(), String(), String(), ToNumber<int>(Word())}, At()});
    } else if (word == "symbol") {
      symbols_.Declare(Expect('#'));
      module_.symbols.Add({String(), String(), String()});
    } else if (word == "func") {
      ParseFunction();
    } else {
      throw SyntaxError(Format("unknown declaration '{}'", word));
    }
  }

  void ParseMemory() {
    const std::string& name = Expect('@');
    Memory memory{HintOf(name), OneOf<Space>("space", kSpaceNames), ToPrimitive(Word())};
    if (AcceptWord("slots")) memory.slots = ToNumber<uint32_t>(Word());
    if (AcceptWord("capacity")) memory.capacity = ToNumber<uint32_t>(Word());
    memory.prefers_constant = AcceptWord("constant");
    memory.is_streamed = AcceptWord("streamed");
    memory.moves_in_pieces = AcceptWord("pieces");
    memory.is_log = AcceptWord("log");
    memory.is_volatile = AcceptWord("volatile");
    if (AcceptWord("handed")) memory.hand_over = HandOver::kData;
    if (AcceptWord("ordered")) memory.hand_over = HandOver::kOrdered;
    if (AcceptWord("signal")) memory.hand_over = HandOver::kSignal;
    memory.holds_refs = AcceptWord("refs");
    while (AcceptWord("holder")) memory.holders.push_back(memories_.Find<MemoryId>(Expect('@')));
    memory.location = At();
    module_.memories.Add(std::move(memory));
  }

  void ParseSite() {
    sites_.Declare(Expect('^'));
    ExceptionRecipe site{String(), String()};
    while (!AtEnd()) {
      ExceptionArgument& argument = site.arguments.emplace_back();
      argument.is_null = AcceptWord("null");
      if (AcceptWord("cause")) argument.cause = {String(), String()};
      if (argument.is_null || argument.cause) continue;
      for (Expect('('); !Accept(')');) {
        argument.pieces.push_back(Sees(Token::kString) ? TextPiece{String()}
                                                       : TextPiece{"", ToPrimitive(Word())});
      }
    }
    module_.sites.Add(std::move(site));
  }

  bool SeesLabel() const { return std::ranges::count(lines_[line_], ':', &Token::kind) > 0; }

  bool NextLineOfFunction() {
    ++line_;
    if (!NextLine()) throw SyntaxError("expected '}'");
    return !Accept('}');
  }

  void ParseFunction() {
    function_ = {.name = HintOf(Expect('@'))};
    values_.clear();
    undefined_.clear();
    block_ = function_.blocks.Add({});
    ParseParameters();
    for (bool more = Accept('>'); more; more = Accept(',')) function_.results.push_back(ToType(Word()));
    function_.is_item = AcceptWord("item");
    if (AcceptWord("inline")) function_.inlining = Inlining::kRequired;
    Expect('{');
    ExpectEnd();

    const size_t heading = line_;
    blocks_ = Scope("block");
    blocks_.Declare("b0");
    while (NextLineOfFunction()) {
      if (SeesLabel()) blocks_.Declare(Word());
    }
    for (line_ = heading; NextLineOfFunction(); ExpectEnd()) SeesLabel() ? ParseLabel() : ParseStatement();
    if (!undefined_.empty()) {
      line_ = undefined_.begin()->second;
      throw SyntaxError(Format("unknown value '{}'", undefined_.begin()->first));
    }
    module_.functions.Add(std::move(function_));
  }

  void ParseLabel() {
    Word();
    block_ = function_.blocks.Add({});
    if (Sees('(')) ParseParameters();
    Expect(':');
    if (AcceptWord("unroll")) {
      function_.blocks[block_].unroll = AcceptWord("fully") ? Unroll::kFully : ToNumber<uint16_t>(Word());
    }
  }

  void ParseParameters() {
    for (Expect('('); !Accept(')'); Accept(',')) {
      const std::string& name = Expect('%');
      Expect(':');
      function_.blocks[block_].parameters.push_back(Define(name, ToType(Word())));
    }
  }

  ValueId Mention(const std::string& name) {
    const auto [entry, is_new] = values_.try_emplace(name);
    if (is_new) {
      entry->second = function_.values.Add({.name = HintOf(name)});
      undefined_[name] = line_;
    }
    return entry->second;
  }

  ValueId Define(const std::string& name, Type type) {
    const ValueId value = Mention(name);
    if (undefined_.erase(name) == 0) throw SyntaxError(Format("value '{}' is defined twice", name));
    function_.values[value].type = type;
    return value;
  }

  ValueId ParseOperand() {
    if (Sees('%')) return Mention(Expect('%'));
    const Literal literal = ToLiteral(Word());
    const ValueId value = function_.values.Add({literal.type});
    function_.blocks[block_].instructions.push_back({.results = {value}, .immediate = literal.bits});
    return value;
  }

  void ParseStatement() {
    if (function_.blocks[block_].terminator.exit != Exit::kNone)
      throw SyntaxError("the block has already ended");
    std::vector<std::string> results;
    for (; Sees('%'); Accept(',')) results.push_back(Expect('%'));
    if (!results.empty()) Expect('=');
    const std::string& word = Word();
    const std::optional<Exit> exit = Find<Exit>(kExitNames, word);
    if (exit && results.empty()) return ParseTerminator(*exit);
    ParseInstruction(word, results);
  }

  void ParseTerminator(Exit exit) {
    Terminator terminator{exit};
    for (; SeesOperand(); Accept(',')) {
      if (exit != Exit::kJump && (exit != Exit::kBranch || terminator.operands.empty())) {
        terminator.operands.push_back(ParseOperand());
        continue;
      }
      Edge& edge = terminator.edges.emplace_back(Edge{blocks_.Find<BlockId>(Word())});
      if (!Accept('(')) continue;
      for (; !Accept(')'); Accept(',')) edge.arguments.push_back(ParseOperand());
    }
    terminator.location = At();
    function_.blocks[block_].terminator = std::move(terminator);
  }

  void ParseInstruction(std::string_view word, const std::vector<std::string>& results) {
    std::vector<Type> types;
    for (size_t dot = word.rfind('.'); dot != std::string_view::npos; dot = word.rfind('.')) {
      types.insert(types.begin(), ToType(word.substr(dot + 1)));
      word = word.substr(0, dot);
    }
    Instruction instruction{Known(Find<Op>(AllOps(), word, &OpInfo::name), "operation", word)};
    if (instruction.op == Op::kAtomic) instruction.atomic = OneOf<AtomicOp>("atomic", kAtomicNames);
    if (instruction.op == Op::kConstant) {
      const Literal literal = ToLiteral(Word());
      instruction.immediate = literal.bits;
      if (types.empty()) types.push_back(literal.type);
    } else {
      instruction.immediate = ParseImmediate(instruction.op);
    }
    for (Accept(','); SeesOperand(); Accept(',')) instruction.operands.push_back(ParseOperand());
    instruction.location = At();
    if (types.empty() && results.size() == 1) types.push_back(UsualType(instruction));
    if (types.size() != results.size()) throw SyntaxError("expected one type for each result");
    for (size_t i = 0; i < results.size(); ++i) instruction.results.push_back(Define(results[i], types[i]));
    function_.blocks[block_].instructions.push_back(std::move(instruction));
  }

  int64_t ParseImmediate(Op op) {
    switch (ImmediateOf(op, module_.form)) {
      case Immediate::kWrapping: return AcceptWord("nowrap") ? kNoWrap : 0;
      case Immediate::kNumber: return ToNumber<int64_t>(Word());
      case Immediate::kScalar: return scalars_.Find(Expect('@'));
      case Immediate::kMemory: return memories_.Find(Expect('@'));
      case Immediate::kFunction: return functions_.Find(Expect('@'));
      case Immediate::kSite: return sites_.Find(Expect('^'));
      case Immediate::kSymbol: return symbols_.Find(Expect('#'));
      case Immediate::kMath: return OneOf<int64_t>("function", AllMathFunctions(), &MathInfo::name);
      case Immediate::kPrimitive: return static_cast<int64_t>(ToPrimitive(Word()));
      default: return 0;
    }
  }

  /// The type of a result that is written without one.
  Type UsualType(const Instruction& instruction) const {
    if (instruction.op == Op::kScalar) return TypeOf(module_.scalars[instruction.As<ScalarId>()].type);
    if (instruction.op == Op::kLoad) return TypeOf(module_.memories[instruction.As<MemoryId>()].element);
    if (instruction.op == Op::kAny) return kBool;
    if (instruction.operands.empty()) return kI32;
    const bool follows_last = instruction.op == Op::kSelect || instruction.op == Op::kAtomic;
    const Type type =
        function_.values[follows_last ? instruction.operands.back() : instruction.operands[0]].type;
    if (instruction.op == Op::kExtract) return {type.kind};
    return IsComparison(instruction.op) ? Type{Kind::kBool, type.lanes} : type;
  }

  std::vector<std::vector<Token>> lines_;
  size_t line_ = 0;
  size_t position_ = 0;

  Module module_;
  Scope functions_{"function"};
  Scope memories_{"memory"};
  Scope scalars_{"scalar"};
  Scope sites_{"site"};
  Scope locations_{"location"};
  Scope symbols_{"symbol"};

  Function function_;
  BlockId block_{};
  Scope blocks_{"block"};
  std::map<std::string, ValueId> values_;
  std::map<std::string, size_t> undefined_;  ///< The line of each one's first use.
};

}  // namespace

Result<Module> Parse(std::string_view text) { return Parser().Run(text); }

}  // namespace kernlift::ir
