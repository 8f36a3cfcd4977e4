#include "translator/schedule/framework/schedule.h"

#include <algorithm>

#include "translator/ir/validator.h"

namespace kernlift::schedule {

void Schedule::Add(std::shared_ptr<const Step> step) {
  const auto later = std::ranges::upper_bound(steps_, step->level(), {}, &Step::level);
  steps_.insert(later, std::move(step));
}

void Schedule::Remove(const Step& step) {
  std::erase_if(steps_, [&](const auto& each) { return each.get() == &step; });
}

bool Schedule::Has(Level level) const { return std::ranges::count(steps_, level, &Step::level) > 0; }

std::string Schedule::ToString() const {
  std::string text;
  for (const auto& step : steps_) text.append(step->name()).append(step->PrintFields()).push_back('\n');
  return text;
}

ir::Module Schedule::Apply(ir::Module module) const {
  Rewrite rewrite(std::move(module));
  for (const auto& step : steps_) {
    step->Apply(rewrite);
    if (!ir::ValidatesEachPass()) continue;
    // A mapped kernel is no valid module before it has an entry.
    ir::RequireValid(step->level() < Level::kMapping ? rewrite.module : Rewrite(rewrite).Finish(),
                     step->name());
  }
  return std::move(rewrite).Finish();
}

}  // namespace kernlift::schedule
