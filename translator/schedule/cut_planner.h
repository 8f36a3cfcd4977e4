#pragma once

#include <functional>
#include <memory>

#include "translator/api/slicing.h"
#include "translator/schedule/cut.h"

namespace kernlift::schedule {

/// Gives the program whose kernel has been changed by a cut.
using CutPrograms = std::function<std::shared_ptr<const Program>(const Cut&)>;

/// A launch whose buffers take fewer bytes than this is never sliced.
uint64_t FewestBytesToSlice(const DeviceLimits& device, const Room& room);

/// Slices a launch that does not fit the room, or whose copies could overlap its work. Otherwise gives the
/// reason.
Slicing PlanSlices(const Program& program, const LaunchFacts& facts, const DeviceLimits& device,
                   const Room& room, const CutPrograms& programs);

}  // namespace kernlift::schedule
