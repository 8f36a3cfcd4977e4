#include "translator/lower/library/var_handles.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "translator/classfile/boxes.h"
#include "translator/lift/lift.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/library/atomics.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

struct HandleClass {
  std::string_view name;
  std::string_view element;
};

constexpr auto kHandleClasses =
    std::to_array<HandleClass>({{"java/lang/invoke/VarHandleInts$Array", "I"},
                                {"java/lang/invoke/VarHandleLongs$Array", "J"},
                                {"java/lang/invoke/VarHandleFloats$Array", "F"},
                                {"java/lang/invoke/VarHandleDoubles$Array", "D"}});

/// The types that an access mode takes and gives, or nothing for a method that is none.
std::optional<classfile::Signature> SignatureOf(const std::string& mode, const std::string& element) {
  classfile::Signature signature{.parameters = {"[" + element, "I"}, .result = element};
  if (mode.starts_with("compareAnd") || mode.starts_with("weakCompareAnd")) {
    signature.parameters.insert(signature.parameters.end(), 2, element);
    if (!mode.starts_with("compareAndExchange")) signature.result = "Z";
  } else if (mode.starts_with("set") || mode.starts_with("getAnd")) {
    signature.parameters.push_back(element);
    if (mode.starts_with("set")) signature.result = "V";
  } else if (mode != "get" && mode != "getOpaque" && mode != "getAcquire" && mode != "getVolatile") {
    return std::nullopt;
  }
  return signature;
}

/// Whether Java converts the one type to the other without a cast or a box.
bool Widens(const std::string& from, const std::string& to) {
  constexpr std::string_view kNarrowestFirst = "BSCIJFD";
  const size_t rank = kNarrowestFirst.find(to);
  return from == to || (rank != std::string_view::npos && rank >= kNarrowestFirst.find('I') &&
                        kNarrowestFirst.find(from) < rank);
}

Datum Widened(Coder& code, const Datum& value, const std::string& to) {
  const ir::Type type = lift::TypeOfDescriptor(to);
  return value.type == type ? value : code.Wrap(code.Make(ir::Op::kConvert, type, {value.value}));
}

/// From JDK 16 on, a handle may insist on the very types of its mode.
void RequireLenient(Scope& scope, const Datum& handle, const std::string& handle_class) {
  for (const classfile::ResolvedField field : scope.classes.InstanceFields(handle_class)) {
    if (field.field->name != "exact") continue;
    Coder& code = scope.code;
    Require(scope, code.Compare(ir::Op::kEq, GetField(scope, handle, field).value, code.Int(0)),
            scope.tables.Intern(lift::Throwing("invoke/WrongMethodTypeException",
                                               "the handle is exact, and the call has other types")));
  }
}

/// `get` and `set` are what `array[index]` is.
Datum AccessPlainly(Scope& scope, const std::string& element, const Data& operands) {
  const ir::ValueId index = operands[1].value;
  const bool stores = operands.size() > 2;
  RequireNotNull(scope, operands[0], "the array is null");
  const ir::Type result = stores ? ir::kRef : lift::TypeOfDescriptor(element);
  return scope.Cases(ArraysOf(scope, operands[0], element), result, [&](const Object& array) {
    RequireIndex(scope, index, LengthOf(scope, array));
    if (!stores) return GetElement(scope, array, index);
    PutElement(scope, array, index, operands[2]);
    return Datum::Nothing();
  });
}

}  // namespace

std::optional<Datum> CallArrayHandle(Scope& scope, const classfile::Method& call, const Data& arguments) {
  const std::string handle_class = scope.SortOf(arguments[0].objects.at(0)).class_name;
  const auto* handle = std::ranges::find(kHandleClasses, handle_class, &HandleClass::name);
  if (handle == kHandleClasses.end()) return std::nullopt;
  const std::string element(handle->element);
  const std::optional<classfile::Signature> mode = SignatureOf(call.name, element);
  const bool is_floating = element == "F" || element == "D";
  if (!mode || (is_floating && call.name.starts_with("getAndBitwise"))) return std::nullopt;

  const classfile::Signature given = classfile::ParseSignature(call.descriptor);
  const bool boxes = given.result == "Ljava/lang/Object;" && mode->result != "V";
  if (!std::ranges::equal(given.parameters, mode->parameters, Widens) ||
      !(given.result == "V" || boxes || Widens(mode->result, given.result))) {
    throw Refusal(
        codes::kHostOnlyCall, "the types in this call are not those of the handle's array",
        "Pass the array, an int and values of the element's type, and cast the result to that type.");
  }
  if (given.parameters != mode->parameters || given.result != mode->result)
    RequireLenient(scope, arguments[0], handle_class);

  Data operands(arguments.begin() + 1, arguments.end());
  for (size_t i = 2; i < operands.size(); ++i) operands[i] = Widened(scope.code, operands[i], element);
  std::optional<Datum> result = call.name == "get" || call.name == "set"
                                    ? AccessPlainly(scope, element, operands)
                                    : AccessElement(scope, call.name, element, operands);
  if (!result || given.result == "V") return result;
  if (!boxes) return Widened(scope.code, *result, given.result);
  return CallExact(scope, scope.classes.ResolveMethod(classfile::Boxing(PrimitiveOf(mode->result[0]))),
                   {*result});
}

}  // namespace kernlift::lower
