#pragma once

#include <functional>
#include <optional>

#include "translator/lower/state/scope.h"

/// Reads strings: the host's, constants, and what joining and cutting them gives. None is ever copied.
namespace kernlift::lower {

/// Serves the code that follows the place where it was got.
struct Characters {
  ir::ValueId length{};
  /// Needs: an index below the length.
  std::function<ir::ValueId(ir::ValueId index)> at;
};

/// Refuses a string that has numbers in it, since only the host spells those.
Characters CharactersOf(Scope& scope, const Object& string);

}  // namespace kernlift::lower
