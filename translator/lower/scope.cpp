#include "translator/lower/scope.h"

#include <algorithm>

#include "translator/types/codes.h"
#include "translator/lift/recipes.h"
#include "translator/lower/suppression.h"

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

Datum Scope::Cast(const Datum& reference, const std::string& class_name) {
  Datum narrowed = Narrow(reference, class_name);
  if (narrowed.objects.size() < reference.objects.size()) {
    Require(code.Binary(ir::Op::kOr, code.HasTag(reference, Tag::kNull), InstanceOf(reference, class_name)),
            tables.Intern(lift::BadCast(class_name)));
  }
  return narrowed;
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

Datum Scope::Exception(ir::SiteId site, const std::vector<ValueId>& values, const Data& causes) {
  Data fields;
  for (const ValueId value : values) fields.push_back(code.Wrap(value));
  AppendIdentity(*this, causes, fields);
  return Make({.kind = Sort::Kind::kException,
               .class_name = tables.module().sites[site].class_name,
               .site = site,
               .location = tables.Under(code.location(), path)},
              std::move(fields));
}

void Scope::Raise(const Datum& exception) {
  Datum thrown = Narrow(exception, "java/lang/Throwable");
  thrown.nullable = false;
  if (catcher != nullptr && !thrown.objects.empty()) return catcher->Arrive(code, {std::move(thrown)});
  const ir::LocationId here = code.location();
  Cases(thrown, ir::kRef, [&](const Object& object) {
    const Sort& sort = SortOf(object);
    if (sort.kind != Sort::Kind::kException) {
      throw Refusal(codes::kUnsupportedConstruct, "the exception thrown here was made outside the kernel",
                    "Make it where it is thrown: throw new IllegalStateException(\"...\").");
    }
    const Spelling spelling = SpellWithSuppressed(*this, object);
    const ir::SiteId site =
        tables.Intern(RecipeOf(*this, tables.module().sites[sort.site], spelling, sort.location));
    code.SetLocation(sort.location);
    std::vector<ValueId> operands = ValuesOf(spelling.values);
    operands.insert(operands.begin(), code.Bool(false));
    code.Do(Op::kCheck, std::move(operands), site);
    code.DeadEnd();
    code.SetLocation(here);
    return Datum::Nothing();
  });
}

void Scope::Require(ValueId holds, ir::SiteId site, const std::vector<ValueId>& values) {
  if (code.Known(holds) == 1) return;
  if (catcher != nullptr || code.Known(holds) == 0) {
    code.If(holds, ir::kRef, Datum::Nothing, [&] {
      Raise(Exception(site, values));
      return Datum::Nothing();
    });
    return;
  }
  std::vector<ValueId> operands{holds};
  operands.insert(operands.end(), values.begin(), values.end());
  code.Do(Op::kCheck, std::move(operands), site);
}

void Scope::RequireIndex(ValueId index, ValueId length, const ExceptionRecipe& recipe) {
  Require(code.Compare(Op::kBelow, index, length), tables.Intern(recipe), {index, length});
}

void Scope::RequireNotNull(const Datum& reference, const std::string& message) {
  if (!reference.nullable) return;
  Require(code.Not(code.HasTag(reference, Tag::kNull)),
          tables.Intern(lift::Throwing("NullPointerException", message)));
}

void Scope::RequireInitialised(const std::string& class_name) {
  Initialisers& initialisers = round.translation.initialisers;
  if (code.IsDead() || initialisers.IsUsable(class_name)) return;
  if (initialisers.StateOf(class_name) == ClassState::kFailed) {
    return Require(code.Bool(false), tables.Intern(lift::FailedClass(class_name)));
  }
  code.Do(Op::kCheck, {code.Bool(false)},
          tables.Intern(ExceptionRecipe{class_name, ExceptionRecipe::kInitialiser}));
  code.DeadEnd();
}

}  // namespace kernlift::lower
