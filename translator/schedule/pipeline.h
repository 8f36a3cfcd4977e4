#pragma once

#include <string_view>

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {

/// The transformations of `pipeline.def`, in its order.
Search::Pipeline ThePipeline();

/// Reads the text of `Schedule::ToString`. Throws `SyntaxError`.
Schedule ParseSchedule(std::string_view text);

}  // namespace kernlift::schedule
