#include "translator/lower/library/streams.h"

#include "translator/classfile/names.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/objects.h"
#include "translator/support/format.h"

namespace kernlift::lower {
namespace {

/// `StreamStandIn.make`.
Datum MakeStream(Scope& scope, const std::string& base, const Data& arguments) {
  const std::string kind = scope.SortOf(arguments[0].objects.at(0)).pieces.at(0).text;
  const classfile::MemberName elements{base, "elements", Format("L{}Pipeline;", kStandInPackage)};
  return InitField(scope, NewObject(scope, kind), scope.classes.ResolveField(elements), arguments[1]);
}

}  // namespace

std::optional<Datum> CallStream(Scope& scope, classfile::ResolvedMethod method, const Data& arguments) {
  const std::string& owner = method.owner->name;
  const classfile::Method& called = *method.method;
  if (IsStandInClass(owner) && called.name == "make") return MakeStream(scope, owner, arguments);

  const bool is_of_string = owner == kStringClass;
  if (!is_of_string && !(called.Is(classfile::kStatic) &&
                         (owner == "java/util/Arrays" || owner.starts_with("java/util/stream/"))))
    return std::nullopt;
  for (const std::string_view kind : {"Int", "Long", "Double", ""}) {
    if (!called.descriptor.ends_with(Format(")Ljava/util/stream/{}Stream;", kind))) continue;
    const classfile::ClassFile& type =
        scope.classes.Get(Format("{}{}StreamStandIn", kStandInPackage, kind.empty() ? "Object" : kind));
    const classfile::Method* stand_in = type.FindMethod(
        called.name, (is_of_string ? "(Ljava/lang/String;" : "(") + called.descriptor.substr(1));
    if (stand_in != nullptr) return CallExact(scope, {&type, stand_in}, arguments);
  }
  return std::nullopt;
}

}  // namespace kernlift::lower
