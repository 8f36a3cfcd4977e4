#pragma once

#include "translator/analysis/ranges.h"
#include "translator/support/diagnostic.h"
#include "translator/targets/target.h"

/// A device with a flaw would run a kernel and report success, but might not give Java's answer. Flaws that
/// generated code can make up for, such as loose division, are the emitter's business.
namespace kernlift::schedule {

/// A diagnostic for each flaw of the device that this launch may meet. Where loops are limited, it supposes
/// that the schedule adds none of its own.
Diagnostics FindFlaws(const analysis::Survey& survey, const analysis::Ranges& ranges, const Target& target);

}  // namespace kernlift::schedule
