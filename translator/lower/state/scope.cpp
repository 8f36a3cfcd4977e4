#include "translator/lower/state/scope.h"

#include <algorithm>

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

Datum Scope::Unknown(ir::Type type) {
  // Any operation that cannot be folded will do, since this round's module is never finished.
  const ValueId any = code.Make(Op::kPassId, type == ir::kRef ? ir::kI32 : type);
  if (type != ir::kRef) return code.Wrap(any);
  Datum unknown = Make({});
  unknown.nullable = true;
  unknown.value = any;
  return unknown;
}

bool Scope::IsInstance(const Object& object, const std::string& class_name) const {
  const Sort& sort = SortOf(object);
  if (sort.kind == Sort::Kind::kUnknown) return true;
  if (sort.kind != Sort::Kind::kClosure) return classes.IsSubtype(sort.class_name, class_name);
  return std::ranges::any_of(tables.LambdaOf(sort.symbol).interfaces,
                             [&](const std::string& name) { return classes.IsSubtype(name, class_name); });
}

Datum Scope::Narrow(Datum datum, const std::string& class_name) const {
  std::erase_if(datum.objects, [&](const Object& object) { return !IsInstance(object, class_name); });
  return datum;
}

ValueId Scope::InstanceOf(const Datum& reference, const std::string& class_name) {
  const Datum matching = Narrow(reference, class_name);
  if (matching.objects.size() == reference.objects.size())
    return code.Not(code.HasTag(reference, Tag::kNull));
  ValueId holds = code.Bool(false);
  for (const Object& object : matching.objects)
    holds = code.Binary(Op::kOr, holds, code.HasTag(reference, object.tag));
  return holds;
}

Datum Scope::Cases(const Datum& reference, ir::Type result,
                   const std::function<Datum(const Object&)>& visit) {
  return code.Cases(reference, result, [&](const Object& object) {
    if (SortOf(object).kind == Sort::Kind::kUnknown) throw AlreadyRefused();
    return visit(object);
  });
}

size_t Scope::ValueCountOf(ir::SiteId site) const {
  size_t count = 0;
  for (const ExceptionArgument& argument : tables.module().sites[site].arguments) {
    for (const TextPiece& piece : argument.pieces) count += piece.type ? 1 : 0;
  }
  return count;
}

}  // namespace kernlift::lower
