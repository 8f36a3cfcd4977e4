#include "translator/lower/library/flat_values.h"

#include <algorithm>
#include <vector>

#include "translator/classfile/names.h"
#include "translator/lift/lift.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/objects.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

using classfile::ResolvedField;
using ir::Op;
using ir::ValueId;

/// As Java's `FlatValues.MOST_FIELDS`.
constexpr size_t kMostFields = 32;

[[noreturn]] void RefuseValues(const std::string& cause) {
  throw Refusal(codes::kUnsupportedConstruct, cause,
                "Reduce new objects of one record or class that has only primitive fields. In the place of "
                "another object, keep its index.");
}

/// The fields of the identity's class, by name.
std::vector<ResolvedField> FieldsOf(Scope& scope, const Object& identity) {
  const std::string class_name = scope.SortOf(identity).class_name;
  const std::string name = classfile::SimpleName(class_name);
  if (class_name.starts_with('[') || !identity.fields.empty())
    RefuseValues("the identity of the reduction is an array, or an element of one that the kernel uses");
  std::vector<ResolvedField> fields = scope.classes.InstanceFields(class_name);
  if (fields.size() > kMostFields)
    RefuseValues(Format("the reduction's {} has more than {} fields", name, kMostFields));
  for (const ResolvedField field : fields) {
    const std::string field_name = classfile::ToUtf8(field.field->name);
    if (classfile::IsReference(field.field->descriptor))
      RefuseValues(Format("the reduction's {} holds a reference, in its field {}", name, field_name));
    if (field.owner->name != class_name)
      RefuseValues(Format("the reduction's {} inherits the field {}", name, field_name));
  }
  std::ranges::sort(fields, {}, [](ResolvedField field) { return field.field->name; });
  return fields;
}

ValueId ToWord(Coder& code, ValueId value) {
  const ir::Type type = code.TypeOf(value);
  if (type == ir::kF64) return code.Make(Op::kBitcast, ir::kI64, {value});
  if (type == ir::kF32) value = code.Make(Op::kBitcast, ir::kI32, {value});
  return type == ir::kI64 ? value : code.Make(Op::kConvert, ir::kI64, {value});
}

ValueId FromWord(Coder& code, ValueId word, ir::Type type) {
  if (type == ir::kI64) return word;
  if (type == ir::kF64) return code.Make(Op::kBitcast, type, {word});
  const ValueId half = code.Make(Op::kConvert, ir::kI32, {word});
  return type == ir::kI32 ? half : code.Make(Op::kBitcast, type, {half});
}

/// Whether the value is the identity itself. Any other must be one that a copy cannot be told from.
bool IsIdentity(Scope& scope, const Object& value, const Object& identity) {
  if (value.tag == identity.tag) return true;
  const Sort& sort = scope.SortOf(value);
  const std::string name = classfile::SimpleName(sort.class_name);
  if (sort.class_name != scope.SortOf(identity).class_name)
    RefuseValues(Format("a value of the reduction is a {}, and its identity is of another class", name));
  if (sort.kind == Sort::Kind::kHost)
    RefuseValues(Format("a value of the reduction is a {} that was made before the launch", name));
  if (sort.kind != Sort::Kind::kValue)
    RefuseValues(Format("the reduction changes its {} objects, or compares two new ones with ==", name));
  return false;
}

/// The words of one value: the first says whether it is the identity, and the others are its fields.
class Words {
 public:
  Words(Scope& scope, const Data& arguments)
      : scope_(scope),
        array_(arguments[1].objects.at(0)),
        first_(arguments[2].value),
        stride_(arguments[3].value) {}

  ValueId Get(size_t number) const { return GetElement(scope_, array_, IndexOf(number)).value; }
  void Put(size_t number, ValueId value) const {
    PutElement(scope_, array_, IndexOf(number), scope_.code.Wrap(ToWord(scope_.code, value)));
  }

 private:
  ValueId IndexOf(size_t number) const {
    Coder& code = scope_.code;
    return code.Binary(Op::kAdd, first_,
                       code.Binary(Op::kMul, stride_, code.Int(static_cast<int32_t>(number))));
  }

  Scope& scope_;
  const Object& array_;
  ValueId first_;
  ValueId stride_;
};

Datum Pack(Scope& scope, const Object& identity, const Words& words, const Datum& value) {
  const std::vector<ResolvedField> fields = FieldsOf(scope, identity);
  const Datum is_identity = scope.Cases(value, ir::kI32, [&](const Object& object) {
    return scope.code.Wrap(scope.code.Int(IsIdentity(scope, object, identity) ? 1 : 0));
  });
  words.Put(0, is_identity.value);
  for (size_t i = 0; i < fields.size(); ++i) words.Put(i + 1, GetField(scope, value, fields[i]).value);
  return Datum::Nothing();
}

Datum Unpack(Scope& scope, const Object& identity, const Words& words) {
  Coder& code = scope.code;
  const std::vector<ResolvedField> fields = FieldsOf(scope, identity);
  Datum copy = NewObject(scope, scope.SortOf(identity).class_name);
  for (size_t i = 0; i < fields.size(); ++i) {
    const ir::Type type = lift::TypeOfDescriptor(fields[i].field->descriptor);
    copy = InitField(scope, copy, fields[i], code.Wrap(FromWord(code, words.Get(i + 1), type)));
  }
  return code.If(
      code.Compare(Op::kEq, FromWord(code, words.Get(0), ir::kI32), code.Int(0)), ir::kRef,
      [&] { return copy; }, [&] { return Datum::Of(identity); });
}

}  // namespace

std::optional<Datum> CallFlatValues(Scope& scope, const std::string& name, const Data& arguments) {
  if (name != "pack" && name != "unpack") return std::nullopt;
  const Object& identity = arguments[0].objects.at(0);
  const Words words(scope, arguments);
  return name == "pack" ? Pack(scope, identity, words, arguments[4]) : Unpack(scope, identity, words);
}

}  // namespace kernlift::lower
