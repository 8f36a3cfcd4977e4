#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/schedule/schedule.h"
#include "translator/schedule/base/launch_analysis.h"

/// What `explain` says of a choice.
namespace kernlift::schedule {

inline constexpr std::string_view kOff = "it is switched off";

/// What became of one optimisation, and why.
struct Note {
  std::string name;
  bool is_applied = false;
  /// The default stays only if atomics are gathered, when no schedules are listed.
  std::string reason = "the kernel's atomics are gathered";

  void Apply(std::string how);
};

struct Notes {
  static constexpr const char* kProof = "range proof";

  explicit Notes(const LaunchAnalysis& launch);

  /// Says how the schedule applies each optimisation that it has.
  void Describe(const Schedule& schedule, const LaunchAnalysis& launch);
  std::vector<Note> InOrder() const;

  Note proof{kProof};
  Note permutation{"permutation"};
  Note tiled{"blocking"};
  Note vectors{"vectors"};
  Note interior{"interior"};
  Note unrolling{"unrolling"};
  Note run_ahead{"running ahead"};
  // Only listed if they have a reason.
  Note strips{"strips", false, ""};
  Note turning{"alternating passes", false, ""};
  Note streaming{"streamed stores", false, ""};
  Note terms{"shared terms", false, ""};
  Note members{"loops over groups", false, ""};
  Note meetings{"checked barriers", false, ""};
  Note copies{"gathered atomics", false, "the kernel has no atomics"};
};

/// It differs for any two schedules of a launch.
std::string NameOf(const Schedule& schedule);

}  // namespace kernlift::schedule
