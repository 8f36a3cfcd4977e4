// Alternating passes. Where a GPU's cache cannot hold the data, odd passes run backwards, and so start with
// what the cache still has.

#include <algorithm>

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

struct ReverseStep {
  static constexpr std::string_view kName = "reverse-odd-passes";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& /*fields*/) {}
  void Apply(Rewrite& rewrite) const { rewrite.mapping.alternates = true; }
};

std::string ReverseOddPasses(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  // A tile takes its place from the id of its group, which is not reversed.
  if (chosen.load || launch.facts.passes == 1 || !launch.target.architecture.HasWarps() ||
      !launch.options.permute || !launch.obstacle.empty() || FitsCache(launch.memory_bytes, launch.target))
    return "";
  const size_t last = std::min<size_t>(chosen.layout.entries.size(), 3) - 1;
  chosen.words[word::kLastId] = static_cast<int32_t>(chosen.Global().at(last) - 1);
  chosen.Add(ReverseStep{});
  chosen.is_tuned = true;
  return "";
}

std::string DescribeReversal(const Candidate& chosen) {
  return chosen.schedule.All<ReverseStep>().empty()
             ? ""
             : "odd passes run backwards, and start with what the cache still holds";
}

}  // namespace

extern const Transformation kReversePasses{.title = "alternating passes",
                                           .step = kSyntaxOf<ReverseStep>,
                                           .refine = ReverseOddPasses,
                                           .describe = DescribeReversal};

}  // namespace kernlift::schedule
