#pragma once

#include "translator/analysis/survey.h"

namespace kernlift::analysis {

/// Whether a work item may come to a check of this site after it has stored to global memory, or after a
/// barrier before which another may have.
bool MayFollowStores(const Survey& survey, ir::SiteId site);

}  // namespace kernlift::analysis
