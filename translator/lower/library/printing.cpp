#include "translator/lower/library/printing.h"

#include <algorithm>
#include <array>

#include "translator/classfile/boxes.h"
#include "translator/classfile/names.h"
#include "translator/ir/walk.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/library/formatting.h"
#include "translator/lower/library/text.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

using ir::Op;
using ir::ValueId;

constexpr const char* kPrintStream = "java/io/PrintStream";

struct Printed {
  Datum datum;
  std::string type;        ///< Its descriptor.
  bool is_object = false;  ///< The host passes on the very object, and not its text.
};

[[noreturn]] void RefusePrinting(const std::string& cause) {
  throw Refusal(codes::kHostOnlyCall, cause,
                "Print text, primitives, and objects with a toString() of their own, one by one or as the "
                "arguments of printf.");
}

/// The most words that the values of its spelling take.
uint32_t WordsOf(const Scope& scope, const Datum& datum) {
  if (!datum.is_reference) return datum.type == ir::kI64 || datum.type == ir::kF64 ? 2 : 1;
  uint32_t most = 0;
  for (const Object& object : datum.objects) {
    uint32_t words = 0;
    if (const auto boxed = classfile::Unboxed(scope.SortOf(object).class_name)) {
      words = SizeOf(*boxed) == sizeof(int64_t) ? 2 : 1;
    } else {
      for (const Datum& field : object.fields) words += WordsOf(scope, field);
    }
    most = std::max(most, words);
  }
  return most;
}

/// Runs the `toString()` of each argument that needs it, and spreads out the variable ones.
std::vector<Printed> Gather(Scope& scope, const classfile::Method& method, const Data& arguments) {
  std::vector<Printed> all{{arguments[0], "L", true}};
  const auto add = [&](const Datum& datum, const std::string& type) {
    if (!scope.code.IsDead()) all.push_back({Formatted(scope, datum), type});
  };
  const std::vector<std::string> types = classfile::ParseSignature(method.descriptor).parameters;
  for (size_t i = 0; i < types.size(); ++i) {
    const Datum& given = arguments[i + 1];
    if (types[i] == "Ljava/util/Locale;") {
      all.push_back({given, types[i], true});
    } else if (types[i] == "[Ljava/lang/Object;") {
      const auto count = given.nullable || given.objects.size() != 1
                             ? std::nullopt
                             : scope.code.Known(LengthOf(scope, given.objects[0]));
      if (!count) RefusePrinting("the number of its arguments is not fixed");
      for (int32_t k = 0; k < *count; ++k) add(GetElement(scope, given.objects[0], scope.code.Int(k)), "L");
    } else {
      if (i + 1 < types.size()) RequireNotNull(scope, given, "the format is null");
      add(given, types[i]);
    }
  }
  return all;
}

class RecordWriter {
 public:
  RecordWriter(Scope& scope, ir::MemoryId log, ValueId start)
      : scope_(scope), code_(scope.code), log_(log), start_(start) {}

  void Put(uint32_t offset, ValueId word) {
    code_.Do(Op::kStore, {code_.Binary(Op::kAdd, start_, code_.Int(static_cast<int32_t>(offset))), word},
             log_);
  }

  /// Stores the argument in whichever form it has, and notes those forms.
  void Put(const Printed& printed, PrintArgument& argument) {
    if (!printed.is_object) {
      Spell(scope_, {&printed.datum, 1}, {printed.type}, [&](const Spelling& spelling) {
        if (!spelling.causes.empty())
          RefusePrinting("an exception is printed only by its getMessage() or toString()");
        return PutForm({spelling.arguments.at(0)}, spelling.values, argument);
      });
      return;
    }
    code_.If(
        code_.HasTag(printed.datum, Tag::kNull), ir::kRef,
        [&] { return PutForm({{.is_null = true}}, {}, argument); },
        [&] {
          return scope_.Cases(printed.datum, ir::kRef,
                              [&](const Object& object) { return PutObject(object, argument); });
        });
  }

 private:
  Datum PutObject(const Object& object, PrintArgument& argument) {
    const Sort& sort = scope_.SortOf(object);
    if (sort.kind != Sort::Kind::kHost)
      RefusePrinting("its stream and its locale must be made before the launch");
    TextPiece piece{.role = TextPiece::Role::kHostString, .node = sort.node};
    if (!object.fields.empty()) piece.type = Primitive::kInt;
    return PutForm({{{piece}}, true}, object.fields, argument);
  }

  Datum PutForm(PrintForm form, const Data& values, PrintArgument& argument) {
    uint32_t offset = argument.offset;
    if (argument.has_selector) Put(offset++, code_.Int(static_cast<int32_t>(argument.forms.size())));
    argument.forms.push_back(std::move(form));
    for (const Datum& value : values) {
      const ir::Type type = WordsOf(scope_, value) == 2 ? ir::kI64 : ir::kI32;
      const ValueId bits = value.type.IsFloat() ? code_.Make(Op::kBitcast, type, {value.value}) : value.value;
      Put(offset++, code_.Make(Op::kConvert, ir::kI32, {bits}));
      if (type == ir::kI64)
        Put(offset++, code_.Make(Op::kConvert, ir::kI32, {code_.Binary(Op::kShr, bits, code_.Int(32))}));
    }
    return Datum::Nothing();
  }

  Scope& scope_;
  Coder& code_;
  ir::MemoryId log_;
  ValueId start_;
};

/// Runs `write` with the index of so many words of the log, if there is room.
void Claim(Coder& code, ir::MemoryId log, uint32_t words, const std::function<void(ValueId)>& write) {
  const ValueId size = code.Int(static_cast<int32_t>(words));
  // The count goes on in a full log, to tell the host what it needs. It stops past the limit, and so cannot
  // wrap.
  const ValueId seen = code.Make(Op::kLoad, ir::kI32, {code.Int(PrintLog::kUsed)}, log);
  const ValueId is_counted = code.Compare(Op::kBelow, seen, code.Int(PrintLog::kMaxCapacity + 1));
  const auto add = [&] {
    return code.Wrap(code.Atomic(ir::AtomicOp::kAdd, log, {code.Int(PrintLog::kUsed), size}));
  };
  const ValueId used = code.If(is_counted, ir::kI32, add, [&] { return code.Wrap(seen); }).value;
  const ValueId start = code.Binary(Op::kAdd, used, code.Int(PrintLog::kRecords));
  const ValueId last_start = code.Binary(Op::kSub, code.Make(Op::kBufferLength, ir::kI32, {}, log), size);
  code.If(
      code.Compare(Op::kLe, start, last_start), ir::kRef,
      [&] {
        write(start);
        return Datum::Nothing();
      },
      Datum::Nothing);
}

}  // namespace

std::optional<Datum> CallPrint(Scope& scope, classfile::ResolvedMethod method, const Data& arguments) {
  constexpr auto kMethods =
      std::to_array<std::string_view>({"print", "println", "printf", "format", "flush"});
  const classfile::Method& called = *method.method;
  if (method.owner->name != kPrintStream || std::ranges::count(kMethods, called.name) == 0)
    return std::nullopt;
  // The host's call is a virtual one, and so cannot stand for `super.println()`.
  if (scope.classes.IsSubtype(scope.round.stack.back().method.owner->name, kPrintStream)) return std::nullopt;
  Coder& code = scope.code;
  const std::vector<Printed> all = Gather(scope, called, arguments);
  if (code.IsDead()) return Datum::Nothing();

  PrintSite site{called.name,
                 called.descriptor,
                 {},
                 PrintLog::kHeadWords,
                 ir::PathOf(scope.tables.module(), code.location())};
  for (const Printed& printed : all) {
    const bool has_selector = printed.datum.is_reference && printed.datum.CaseCount() > 1;
    site.arguments.push_back({site.words, has_selector});
    site.words += (has_selector ? 1 : 0) + WordsOf(scope, printed.datum);
  }
  const ir::MemoryId log =
      scope.round.storage.BufferFor({BufferSource::Kind::kPrintLog},
                                    {.name = "printed output", .is_log = true, .location = code.location()});
  Claim(code, log, site.words, [&](ValueId start) {
    RecordWriter record(scope, log, start);
    record.Put(PrintLog::kSite, code.Int(static_cast<int32_t>(scope.round.print_sites.size())));
    record.Put(PrintLog::kPass, code.Make(Op::kPassId, ir::kI32));
    record.Put(PrintLog::kItem, code.ItemNumber(ir::kI32));
    for (size_t i = 0; i < all.size(); ++i) record.Put(all[i], site.arguments[i]);
  });
  scope.round.print_sites.push_back(std::move(site));
  return arguments[0];
}

PrintLog DescribePrinting(Round& round) {
  const ir::Module& module = round.translation.module;
  if (std::ranges::none_of(module.memories, &ir::Memory::is_log)) return {};
  PrintLog log{std::move(round.print_sites)};
  for (const ir::Function& function : module.functions)
    ir::ForEachInstruction(function,
                           [&](const ir::Instruction& each) { log.keeps_order |= each.op == Op::kBarrier; });
  return log;
}

}  // namespace kernlift::lower
