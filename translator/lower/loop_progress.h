#pragma once

#include "translator/lower/loop_view.h"

namespace kernlift::lower {

enum class Tickets : uint8_t {
  kFew,  ///< Their bound must fit an int.
  kAny,
};

/// Whether the loop ends even if no thread of the host stores anything, since every trip makes progress. A
/// trip does so when it passes the test of a counter or of a ticket, which is the result of an atomic
/// addition, or when it loses a compare-and-set to another work item. A bound that only stands for "never",
/// such as `Integer.MAX_VALUE`, does not count, and nor does a counter's bound that may be any long.
bool EndsUnaided(const LoopView& view, Tickets tickets);

}  // namespace kernlift::lower
