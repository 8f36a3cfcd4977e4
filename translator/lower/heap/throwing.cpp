#include "translator/lower/heap/throwing.h"

#include "translator/lower/heap/suppression.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

Datum Cast(Scope& scope, const Datum& reference, const std::string& class_name) {
  Datum narrowed = scope.Narrow(reference, class_name);
  if (narrowed.objects.size() < reference.objects.size()) {
    Require(scope,
            scope.code.Binary(ir::Op::kOr, scope.code.HasTag(reference, Tag::kNull),
                              scope.InstanceOf(reference, class_name)),
            scope.tables.Intern(lift::BadCast(class_name)));
  }
  return narrowed;
}

Datum Exception(Scope& scope, ir::SiteId site, const std::vector<ValueId>& values, const Data& causes) {
  Data fields;
  for (const ValueId value : values) fields.push_back(scope.code.Wrap(value));
  AppendIdentity(scope, causes, fields);
  return scope.Make({.kind = Sort::Kind::kException,
                     .class_name = scope.tables.module().sites[site].class_name,
                     .site = site,
                     .location = scope.tables.Under(scope.code.location(), scope.path)},
                    std::move(fields));
}

void Raise(Scope& scope, const Datum& exception) {
  Datum thrown = scope.Narrow(exception, "java/lang/Throwable");
  thrown.nullable = false;
  if (scope.catcher != nullptr && !thrown.objects.empty())
    return scope.catcher->Arrive(scope.code, {std::move(thrown)});
  const ir::LocationId here = scope.code.location();
  scope.Cases(thrown, ir::kRef, [&](const Object& object) {
    const Sort& sort = scope.SortOf(object);
    if (sort.kind != Sort::Kind::kException) {
      throw Refusal(codes::kUnsupportedConstruct, "the exception thrown here was made outside the kernel",
                    "Make it where it is thrown: throw new IllegalStateException(\"...\").");
    }
    const Spelling spelling = SpellWithSuppressed(scope, object);
    const ir::SiteId site =
        scope.tables.Intern(RecipeOf(scope, scope.tables.module().sites[sort.site], spelling, sort.location));
    scope.code.SetLocation(sort.location);
    std::vector<ValueId> operands = ValuesOf(spelling.values);
    operands.insert(operands.begin(), scope.code.Bool(false));
    scope.code.Do(Op::kCheck, std::move(operands), site);
    scope.code.DeadEnd();
    scope.code.SetLocation(here);
    return Datum::Nothing();
  });
}

void Require(Scope& scope, ValueId holds, ir::SiteId site, const std::vector<ValueId>& values) {
  if (scope.code.Known(holds) == 1) return;
  if (scope.catcher != nullptr || scope.code.Known(holds) == 0) {
    scope.code.If(holds, ir::kRef, Datum::Nothing, [&] {
      Raise(scope, Exception(scope, site, values));
      return Datum::Nothing();
    });
    return;
  }
  std::vector<ValueId> operands{holds};
  operands.insert(operands.end(), values.begin(), values.end());
  scope.code.Do(Op::kCheck, std::move(operands), site);
}

void RequireIndex(Scope& scope, ValueId index, ValueId length, const ExceptionRecipe& recipe) {
  Require(scope, scope.code.Compare(Op::kBelow, index, length), scope.tables.Intern(recipe), {index, length});
}

void RequireNotNull(Scope& scope, const Datum& reference, const std::string& message) {
  if (!reference.nullable) return;
  Require(scope, scope.code.Not(scope.code.HasTag(reference, Tag::kNull)),
          scope.tables.Intern(lift::Throwing("NullPointerException", message)));
}

void RequireInitialised(Scope& scope, const std::string& class_name) {
  Initialisers& initialisers = scope.round.translation.initialisers;
  if (scope.code.IsDead() || initialisers.IsUsable(class_name)) return;
  if (initialisers.StateOf(class_name) == ClassState::kFailed) {
    return Require(scope, scope.code.Bool(false), scope.tables.Intern(lift::FailedClass(class_name)));
  }
  scope.code.Do(Op::kCheck, {scope.code.Bool(false)},
                scope.tables.Intern(ExceptionRecipe{class_name, ExceptionRecipe::kInitialiser}));
  scope.code.DeadEnd();
}

}  // namespace kernlift::lower
