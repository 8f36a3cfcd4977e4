#pragma once

#include "translator/lift/recipes.h"
#include "translator/lower/state/scope.h"

/// Java's exceptions. One that a handler can catch is a branch, and any other a check that ends the work
/// item.
namespace kernlift::lower {

/// Goes on only where `reference` is null or a `class_name`.
Datum Cast(Scope& scope, const Datum& reference, const std::string& class_name);

/// The exception of `site`, made here.
Datum Exception(Scope& scope, ir::SiteId site, const std::vector<ir::ValueId>& values,
                const Data& causes = {});

/// Throws a non-null exception: to the catcher if there is one, else out of the work item.
void Raise(Scope& scope, const Datum& exception);

/// Goes on only where `holds`; elsewhere raises the exception of `site`.
void Require(Scope& scope, ir::ValueId holds, ir::SiteId site, const std::vector<ir::ValueId>& values = {});

/// Goes on only where `index` is below `length`, unsigned.
void RequireIndex(Scope& scope, ir::ValueId index, ir::ValueId length,
                  const ExceptionRecipe& recipe = lift::OutOfBounds());
void RequireNotNull(Scope& scope, const Datum& reference, const std::string& message);

/// Goes on only if the class may be used. Otherwise the work item stops here for the host to initialise it,
/// or throws as Java does if that has failed.
void RequireInitialised(Scope& scope, const std::string& class_name);

}  // namespace kernlift::lower
