#include "translator/schedule/pipeline.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "translator/support/format.h"

namespace kernlift::schedule {

#define KL_TRANSFORMATION(name) extern const Transformation name;
#include "translator/schedule/pipeline.def"
#undef KL_TRANSFORMATION

Search::Pipeline ThePipeline() {
  static constexpr std::array kAll{
#define KL_TRANSFORMATION(name) &(name),
#include "translator/schedule/pipeline.def"  // NOLINT(readability-duplicate-include)
#undef KL_TRANSFORMATION
  };
  return kAll;
}

Schedule ParseSchedule(std::string_view text) {
  Schedule schedule;
  std::istringstream lines{std::string(text)};
  for (std::string name, rest; lines >> name;) {
    const auto found =
        std::ranges::find(ThePipeline(), name, [](const auto* each) { return each->step.name; });
    if (found == ThePipeline().end()) throw SyntaxError(Format("there is no step '{}'", name));
    rest.clear();
    std::getline(lines, rest);
    Fields fields(rest);
    schedule.Add((*found)->step.parse(fields));
    fields.Finish();
  }
  if (!schedule.Has(Level::kMapping)) throw SyntaxError("the schedule has no step 'map'");
  return schedule;
}

}  // namespace kernlift::schedule
