#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "translator/lower/heap/spelling.h"

/// Joins and cuts text. Objects take part through their own `toString()`.
namespace kernlift::lower {

/// Runs `finish` with the spelling of `parts`, once for each combination of the sorts that they may have.
Datum Spell(Scope& scope, std::span<const Datum> parts, const std::vector<std::string>& types,
            const std::function<Datum(const Spelling&)>& finish);
/// `part`, with the result of `toString()` for each object that it may be whose class has its own.
Datum Printable(Scope& scope, const Datum& part);
/// The string that `parts` spell, one after another.
Datum MakeText(Scope& scope, const std::vector<ExceptionArgument>& parts, Data values);
/// Joins `parts`, whose descriptors are `types`, as `+` does.
Datum Concatenate(Scope& scope, const Data& parts, const std::vector<std::string>& types);
/// One argument: what the host gets from calling `method`, a name and a descriptor, on the string.
Spelling SpellCall(Scope& scope, const Object& string, std::string_view method,
                   const std::vector<ir::ValueId>& arguments);
/// Needs: a range within the string.
Datum Substring(Scope& scope, const Object& string, ir::ValueId begin, ir::ValueId end);

}  // namespace kernlift::lower
