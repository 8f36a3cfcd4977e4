#pragma once

#include "translator/analysis/ranges.h"
#include "translator/types/launch.h"

/// What a launch needs of a device, found before anything is built.
namespace kernlift::schedule {

/// A diagnostic for each type, operation and buffer size that the launch needs and the device lacks.
Diagnostics FindLacks(const analysis::Survey& survey, const analysis::Ranges& ranges,
                      const LaunchFacts& facts, const Target& target);

/// The capacity of each local and private memory, rounded up so that few launches need a build of their own.
Result<IdVector<ir::MemoryId, uint32_t>> ChooseCapacities(const analysis::Survey& survey,
                                                          const analysis::Ranges& ranges,
                                                          const Target& target);

/// The bytes that the memories of a space take, given their capacities.
uint64_t BytesIn(ir::Space space, const analysis::Survey& survey,
                 const IdVector<ir::MemoryId, uint32_t>& capacities);

/// A diagnostic of `Stage::kCapability`.
Diagnostic Lack(Code code, std::string cause, std::string remedy, std::vector<Frame> path);

}  // namespace kernlift::schedule
