#pragma once

#include <optional>

#include "translator/schedule/find_blocking.h"

namespace kernlift::schedule {

/// The tile in local memory that a rough model of the device finds fastest; nothing if none fits.
std::optional<Tile> ChooseSharedTile(const Demand& demand, const LaunchFacts& facts,
                                     const DeviceLimits& device);

/// The panels for a CPU device; nothing if they would outgrow its cache. They do not depend on the range's
/// size.
std::optional<Tile> ChoosePrivateTile(const Demand& demand, const DeviceLimits& device);
/// How much of a private tile one work item should cover, so that every compute unit has several.
std::array<uint32_t, 2> ChooseCover(const Tile& tile, const Demand& demand, const DeviceLimits& device);

/// The lanes that fill two of the device's vectors, which is enough to hide an operation's latency.
uint32_t ChooseLanes(uint32_t widest_words, const DeviceLimits& device);

}  // namespace kernlift::schedule
