#pragma once

#include <string>
#include <vector>

#include "translator/analysis/survey.h"
#include "translator/api/launch.h"
#include "translator/schedule/unnest.h"
#include "translator/schedule/variant.h"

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

/// A kernel with what is known of it before any launch.
struct Subject {
  explicit Subject(ir::Module source);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  /// What `Apply` makes the variant from.
  const ir::Module& ModuleFor(const Variant& variant) const { return SurveyFor(variant).module; }
  const analysis::Survey& SurveyFor(const Variant& variant) const {
    return variant.unnested ? unnested.at(*variant.unnested)->survey : survey;
  }

  const ir::Module module;
  const analysis::Survey survey;
  const std::vector<std::unique_ptr<Unnested>> unnested;
};

/// Analyses one launch and chooses its variant and sizes, or says what the device lacks. With
/// `may_fix_sizes`, the variant may hold for one length of a short loop only.
Result<Choice> Choose(const Subject& subject, const LaunchFacts& facts, const DeviceLimits& device,
                      const Options& options, bool may_fix_sizes);

}  // namespace kernlift::schedule
