#pragma once

#include <functional>

#include "translator/analysis/survey.h"

namespace kernlift::analysis {

using InstructionTest = std::function<bool(const ir::Instruction&)>;

/// Whether a work item may come to an instruction of the later kind after one of the earlier kind.
bool MayFollow(const ir::Module& module, const InstructionTest& is_earlier, const InstructionTest& is_later);

/// Whether a work item may come to a check of this site after it has stored to global memory, or after a
/// barrier before which another may have.
bool MayFollowStores(const Survey& survey, ir::SiteId site);

}  // namespace kernlift::analysis
