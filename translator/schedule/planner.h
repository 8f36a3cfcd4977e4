#pragma once

#include <string>
#include <vector>

#include "translator/analysis/survey.h"
#include "translator/types/launch.h"
#include "translator/schedule/notes.h"
#include "translator/schedule/transforms/unnest/unnest.h"
#include "translator/schedule/variant.h"

namespace kernlift::schedule {

/// A schedule that was open to a launch.
struct Offer {
  Schedule schedule;
  /// Which of the kernel's unnested forms it is for, if not the kernel as written.
  std::optional<size_t> unnested;
};

struct Choice {
  LaunchPlan plan;
  std::vector<Note> notes;
  /// The plain one is first. There are none if atomics are gathered, or groups run as loops.
  std::vector<Offer> offers;
  size_t taken = 0;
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

/// Analyses one launch and takes the schedule with the lowest estimate, or says what the device lacks. With
/// `may_fix_sizes`, the variant may hold for one length of a short loop only. Tests and measurements can have
/// the offer `forced` taken instead.
Result<Choice> Choose(const Subject& subject, const LaunchFacts& facts, const Target& device,
                      const Options& options, bool may_fix_sizes,
                      std::optional<size_t> forced = std::nullopt);

}  // namespace kernlift::schedule
