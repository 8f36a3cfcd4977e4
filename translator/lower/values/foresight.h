#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "translator/types/host.h"

namespace kernlift::lower {

/// Describes a value that comes from constants and static final fields alone, and so is the same in every
/// launch.
struct Foresight {
  int64_t bits = 0;  ///< Its value, if nothing is `unread`.
  /// The fields that it depends on and whose values the host did not give.
  std::set<FieldName> unread;
};

/// Chooses the way of a branch that a host which gave `unread` would have settled, or leaves both open.
/// `branch` names it, alike in every translation.
using Decider =
    std::function<std::optional<bool>(const std::string& branch, const std::set<FieldName>& unread)>;

}  // namespace kernlift::lower
