#pragma once

#include <vector>

#include "translator/schedule/schedule.h"

namespace kernlift::schedule {

/// The tiles that fit the device and are not far larger than the range. A CPU device has at most one, which
/// does not depend on the range's size.
std::vector<Tile> ListTiles(const Demand& demand, const LaunchFacts& facts, const Target& device);

/// How much of a tile one group covers: all of a shared one, and of a private one as much as leaves several
/// for every compute unit.
std::array<uint32_t, 2> ChooseCover(const Tile& tile, const Demand& demand, const Target& device);

/// What a tiled schedule asks of the device, but for `memory_bytes`.
Load LoadOfTile(const Schedule& schedule, const Target& device);

/// The lanes that fill two of the device's vectors, which is enough to hide an operation's latency.
uint32_t ChooseLanes(uint32_t widest_words, const Target& device);

}  // namespace kernlift::schedule
