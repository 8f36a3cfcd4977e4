#pragma once

#include <vector>

#include "translator/schedule/notes.h"

namespace kernlift::schedule {

/// Every schedule that the launch allows, with its estimate, from the plain one to the most elaborate. With
/// `may_fix_sizes`, some may hold for one length of a short loop only. Leaves in `notes` the reason for doing
/// without each optimisation.
std::vector<Schedule> ListSchedules(const LaunchAnalysis& launch,
                                    const IdVector<ir::MemoryId, uint32_t>& capacities, bool may_fix_sizes,
                                    Notes& notes);

}  // namespace kernlift::schedule
