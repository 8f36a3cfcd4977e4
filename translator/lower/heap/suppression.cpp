#include "translator/lower/heap/suppression.h"

#include <algorithm>

#include "translator/lower/heap/host_objects.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

/// The fields of an identity, from its start.
enum IdentityField : uint8_t { kSerialNumber, kSuppressedList, kFirstCause };

size_t PositionOf(const Scope& scope, const Object& exception, IdentityField field) {
  return scope.ValueCountOf(scope.SortOf(exception).site) + field;
}

/// Whether exceptions have an identity in this round. If not, they will in the next.
bool NeedExceptionIdentity(Scope& scope) {
  if (scope.knowledge.exceptions_have.identity) return true;
  scope.round.translation.exception_needs.identity = scope.knowledge.is_obsolete = true;
  return false;
}

bool HoldsAny(std::span<const Datum> data, const std::function<bool(const Object&)>& is_wanted) {
  return std::ranges::any_of(data, [&](const Datum& datum) {
    return std::ranges::any_of(datum.objects, [&](const Object& object) {
      return is_wanted(object) || HoldsAny(object.fields, is_wanted);
    });
  });
}

[[noreturn]] void RefuseSuppression(const std::string& cause) {
  throw Refusal(codes::kUnsupportedConstruct, cause,
                "Add a fixed few suppressed exceptions, in the method that made or caught them, or note the "
                "failures in an array.");
}

size_t CountExceptions(std::span<const ExceptionArgument> arguments) {
  return 1 + static_cast<size_t>(std::ranges::count_if(
                 arguments, [](const ExceptionArgument& argument) { return argument.cause.has_value(); }));
}

class SuppressedSpeller {
 public:
  SuppressedSpeller(Scope& scope, Spelling& spelling)
      : scope_(scope), code_(scope.code), spelling_(spelling) {}

  /// Adds what the exception with this number has suppressed, and gives the number after those of its causes.
  size_t Visit(const Object& exception, size_t number, ValueId exists) {
    const size_t end =
        number + CountExceptions(scope_.tables.module().sites[scope_.SortOf(exception).site].arguments);
    size_t position = PositionOf(scope_, exception, kFirstCause);
    for (size_t next = number + 1; next < end;)
      next = Visit(exception.fields[position++].objects[0], next, exists);
    VisitList(exception.fields[PositionOf(scope_, exception, kSuppressedList)], number, exists);
    return end;
  }

 private:
  void VisitList(const Datum& list, size_t owner, ValueId exists) {
    for (const Object& link : list.objects) {
      const ValueId is_linked = code_.Binary(Op::kAnd, exists, code_.HasTag(list, link.tag));
      VisitList(link.fields[0], owner, is_linked);
      for (const Object& suppressed : link.fields[1].objects) {
        const ValueId is_there =
            code_.Binary(Op::kAnd, is_linked, code_.HasTag(link.fields[1], suppressed.tag));
        const size_t number = CountExceptions(spelling_.arguments);
        const size_t position = spelling_.arguments.size();
        spelling_.values.push_back(code_.Boolean(is_there));
        SpellException(scope_, suppressed, spelling_);
        if (spelling_.values.size() > FaultRecord::kMaxValues)
          RefuseSuppression("the exception thrown here may have suppressed too many different others");
        ExceptionArgument& entry = spelling_.arguments[position];
        entry.pieces = {{.type = Primitive::kBoolean}};
        if (entry.cause) entry.cause->suppressed_by = owner;
        Visit(suppressed, number, is_there);
      }
    }
  }

  Scope& scope_;
  Coder& code_;
  Spelling& spelling_;
};

}  // namespace

void AppendIdentity(Scope& scope, const Data& causes, Data& fields) {
  if (!scope.knowledge.exceptions_have.identity) return;
  Coder& code = scope.code;
  const ir::MemoryId count = scope.round.exception_count = scope.round.storage.MemoryFor(
      "exception count", {.name = "exceptions", .space = ir::Space::kPrivate, .capacity = 1});
  const ValueId number = code.Binary(Op::kAdd, Load(scope, {count, code.Int(0)}).value, code.Int(1));
  code.Do(Op::kStore, {code.Int(0), number}, count);
  fields.push_back(code.Wrap(number));
  fields.push_back(Datum::Null());
  fields.insert(fields.end(), causes.begin(), causes.end());
}

ValueId AreSameException(Scope& scope, const Object& left, const Object& right) {
  if (scope.SortOf(left).site == kNo<ir::SiteId>)
    classfile::Malformed("an exception is used before its constructor");
  if (!NeedExceptionIdentity(scope))
    return scope.code.Compare(Op::kEq, scope.Unknown(ir::kI32).value, scope.code.Int(0));
  const size_t number = PositionOf(scope, left, kSerialNumber);
  return scope.code.Compare(Op::kEq, left.fields[number].value, right.fields[number].value);
}

bool HoldsException(const Scope& scope, std::span<const Datum> data) {
  return HoldsAny(data,
                  [&](const Object& object) { return scope.SortOf(object).kind == Sort::Kind::kException; });
}

Suppression::Suppression(Scope& scope, Datum primary, Datum added, const Data& arguments, Comparison same)
    : scope_(scope), primary_(std::move(primary)), added_(std::move(added)) {
  // A loop that adds to one exception makes its list deeper in each round of the walk.
  constexpr size_t kMaxListDepth = 12;
  if (primary_.objects.empty() || added_.objects.empty()) return;
  for (const Datum* exception : {&primary_, &added_}) {
    for (const Object& object : exception->objects) {
      if (scope.SortOf(object).kind == Sort::Kind::kUnknown) throw AlreadyRefused();
      if (scope.SortOf(object).site == kNo<ir::SiteId>)
        RefuseSuppression("addSuppressed() is used on an exception that was made outside the kernel");
    }
    if (DepthOf(*exception) > kMaxListDepth)
      RefuseSuppression("the exceptions that are suppressed here have no bound, and a device has no heap");
  }
  const auto may_be_primary = [&](const Object& object) {
    return std::ranges::count(primary_.objects, object.tag, &Object::tag) > 0;
  };
  if (HoldsAny(arguments, may_be_primary) ||
      std::ranges::any_of(scope.knowledge.cells, [&](const auto& cell) {
        return HoldsAny({&cell.second, 1}, may_be_primary);
      })) {
    RefuseSuppression(
        "addSuppressed() changes an exception that was passed to this method, or that a field or "
        "array holds");
  }
  if (NeedExceptionIdentity(scope)) happens_ = scope.code.Not(same(scope, primary_, added_));
}

bool Suppression::ApplyTo(Datum& holder) const {
  if (happens_ == kNo<ValueId>) return false;
  Coder& code = scope_.code;
  bool is_changed = false;
  for (Object& object : holder.objects) {
    const auto twin = std::ranges::find(primary_.objects, object.tag, &Object::tag);
    const bool may_be_primary = twin != primary_.objects.end();
    // What holds the primary exception nests deeper than that does.
    if (!may_be_primary || std::is_neq(CompareTypes(object.fields, twin->fields))) {
      for (Datum& field : object.fields) is_changed |= ApplyTo(field);
    }
    if (!may_be_primary) continue;
    const ValueId is_primary =
        code.Binary(Op::kAnd, code.HasTag(primary_, object.tag), AreSameException(scope_, object, *twin));
    Datum entry = added_;
    entry.nullable = true;
    entry.value = code.Select(code.Binary(Op::kAnd, happens_, is_primary), code.TagOf(added_), code.Int(0));
    Datum& list = object.fields[PositionOf(scope_, object, kSuppressedList)];
    list = scope_.Make({Sort::Kind::kSuppression}, {list, std::move(entry)});
    is_changed = true;
  }
  return is_changed;
}

Spelling SpellWithSuppressed(Scope& scope, const Object& exception) {
  Spelling spelling;
  SpellException(scope, exception, spelling);
  spelling.arguments.erase(spelling.arguments.begin());
  if (scope.knowledge.exceptions_have.identity)
    SuppressedSpeller(scope, spelling).Visit(exception, 0, scope.code.Bool(true));
  return spelling;
}

}  // namespace kernlift::lower
