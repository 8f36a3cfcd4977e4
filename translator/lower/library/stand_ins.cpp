#include "translator/lower/library/stand_ins.h"

#include <algorithm>
#include <array>

#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/library/atomics.h"
#include "translator/lower/library/flat_values.h"
#include "translator/lower/library/strings.h"
#include "translator/lower/library/var_handles.h"

namespace kernlift::lower {
namespace {

Datum LengthOfAny(Scope& scope, const Datum& arrays) {
  RequireNotNull(scope, arrays, "the array is null");
  return scope.Cases(ArraysOf(scope, arrays, ""), ir::kI32,
                     [&](const Object& array) { return scope.code.Wrap(LengthOf(scope, array)); });
}

Datum SwapElements(Scope& scope, const Data& arguments) {
  return scope.Cases(ArraysOf(scope, arguments[0], ""), ir::kRef, [&](const Object& array) {
    const Datum first = GetElement(scope, array, arguments[1].value);
    PutElement(scope, array, arguments[1].value, GetElement(scope, array, arguments[2].value));
    PutElement(scope, array, arguments[2].value, first);
    return Datum::Nothing();
  });
}

}  // namespace

std::optional<Datum> CallStandIn(Scope& scope, classfile::ResolvedMethod method, const Data& arguments) {
  constexpr auto kReplaced = std::to_array<std::string_view>(
      {"java/util/Arrays.sort", "jdk/internal/util/ArraysSupport.mismatch",
       "java/lang/reflect/Array.getLength", "java/util/Objects.checkFromToIndex",
       "java/util/Objects.checkFromIndexSize"});
  const std::string& name = method.method->name;
  const std::string& owner = method.owner->name;
  if (owner == "java/lang/invoke/VarHandle" && !method.method->Is(classfile::kStatic))
    return CallArrayHandle(scope, *method.method, arguments);
  if (owner == "dev/kernlift/Atomics") return CallAtomics(scope, *method.method, arguments);
  if (owner == kFlatValuesClass) return CallFlatValues(scope, name, arguments);
  if (owner == kStandIns && name == "swap") return SwapElements(scope, arguments);
  if (owner == kStandIns && name == "lengthOf") return LengthOfAny(scope, arguments[0]);
  if (owner == kStringStandIns && method.method->Is(classfile::kNative))
    return CallStringPrimitive(scope, name, arguments);
  const bool is_of_string = owner == kStringClass && !method.method->Is(classfile::kStatic);
  if (!is_of_string && std::ranges::count(kReplaced, owner + "." + name) == 0) return std::nullopt;
  const classfile::Signature signature = classfile::ParseSignature(method.method->descriptor);
  std::string descriptor = is_of_string ? "(Ljava/lang/String;" : "(";
  for (const std::string& type : signature.parameters)
    descriptor += type.starts_with('[') ? "Ljava/lang/Object;" : type;
  const classfile::ClassFile& stand_ins =
      scope.classes.Get(std::string(is_of_string ? kStringStandIns : kStandIns));
  const classfile::Method* stand_in = stand_ins.FindMethod(name, descriptor + ")" + signature.result);
  if (stand_in == nullptr) return std::nullopt;
  return CallExact(scope, {&stand_ins, stand_in}, arguments);
}

}  // namespace kernlift::lower
