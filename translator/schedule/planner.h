#pragma once

#include <string>
#include <vector>

#include "translator/analysis/survey.h"
#include "translator/api/launch.h"

namespace kernlift::schedule {

/// What became of one optimisation, and why.
struct Note {
  std::string name;
  bool is_applied = false;
  std::string reason;
};

struct Choice {
  LaunchPlan plan;
  std::vector<Note> notes;
};

/// Analyses one launch and chooses its variant and sizes, or says what the device lacks.
Result<Choice> Choose(const analysis::Survey& survey, const LaunchFacts& facts, const DeviceLimits& device,
                      const Options& options);

}  // namespace kernlift::schedule
