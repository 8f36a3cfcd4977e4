#pragma once

#include <functional>
#include <memory>

#include "translator/partition/slicing.h"
#include "translator/partition/slice_rewrite.h"

namespace kernlift::partition {

/// Gives the program whose kernel has been changed by a rewrite.
using SlicePrograms = std::function<std::shared_ptr<const Program>(const SliceRewrite&)>;

/// A launch whose buffers take fewer bytes than this is never sliced.
uint64_t FewestBytesToSlice(const Target& target, const Room& room);

/// Slices a launch that does not fit the room, or whose copies could overlap its work. Otherwise gives the
/// reason.
Slicing PlanSlices(const Program& program, const LaunchFacts& facts, const Target& target,
                   const Room& room, const SlicePrograms& programs);

}  // namespace kernlift::partition
