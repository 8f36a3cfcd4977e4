#pragma once

#include <functional>
#include <vector>

#include "translator/analysis/survey.h"

namespace kernlift::analysis {

using InstructionTest = std::function<bool(const ir::Instruction&)>;

/// The instructions that a work item may come to after one of the earlier kind.
std::vector<const ir::Instruction*> FindFollowers(const ir::Module& module,
                                                  const InstructionTest& is_earlier);

/// Whether a work item may come to a check of this site after it has stored to global memory, or after a
/// barrier before which another may have.
bool MayFollowStores(const Survey& survey, ir::SiteId site);

}  // namespace kernlift::analysis
