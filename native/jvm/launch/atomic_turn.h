#pragma once

#include <memory>
#include <span>

#include "native/jvm/objects/snapshot.h"

namespace kernlift::jvm {

/// As `Request::take_turn`, for the snapshot's objects. The result must be dropped on this thread.
std::shared_ptr<void> TakeTurn(const Snapshot& snapshot, std::span<const BufferUse> uses);

}  // namespace kernlift::jvm
