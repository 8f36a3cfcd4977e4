#pragma once

#include <string>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// The text of `Program::Explain`. `source` is that of the choice's variant.
std::string Explain(const analysis::Survey& survey, const LaunchFacts& facts, const Choice& choice,
                    const Source& source);

}  // namespace kernlift::schedule
