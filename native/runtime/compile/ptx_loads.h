#pragma once

#include <string_view>

#include "translator/types/launch.h"

namespace kernlift::runtime {

/// NVIDIA's front end merges the two loads of `flag ? written[i] : unwritten[i]`. If the second buffer is
/// `restrict`, version 13.0 then takes the merged load for read-only, so that it can miss the work item's own
/// store. Says whether the source's PTX has such a load. A build without `restrict` has none.
bool LoadsWrittenAsReadOnly(std::string_view text, const Source& source);

}  // namespace kernlift::runtime
