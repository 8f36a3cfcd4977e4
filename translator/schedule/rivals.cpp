#include "translator/schedule/rivals.h"

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {

std::vector<LaunchPlan> FindRivals(const std::shared_ptr<const analysis::Survey>& kernel,
                                   const Request& request, const LaunchPlan& plan) {
  const Tuning::Rivals& tuning = request.target.tuning.rivals;
  std::vector<LaunchPlan> rivals;
  const Result<Choice> best = Choose(kernel, request);
  if (!best) return rivals;
  std::set<std::string> keys{plan.Key()};
  std::map<std::set<std::string_view>, size_t> families;
  const std::vector<size_t> ranking = Ranking(best->candidates);
  // The first round takes the best of each family.
  for (const size_t most : {size_t{1}, tuning.of_one_family}) {
    for (const size_t position : ranking) {
      if (rivals.size() == tuning.count) return rivals;
      if (best->candidates[position].bid > tuning.slowest * best->chosen().bid) break;
      std::set<std::string_view> family;
      for (const auto& step : best->candidates[position].schedule.steps()) family.insert(step->name());
      if (families[family] >= most) continue;
      Result<Choice> rival = Choose(kernel, request, position);
      if (!rival || !keys.insert(rival->plan.Key()).second) continue;
      ++families[family];
      rivals.push_back(std::move(rival->plan));
    }
  }
  return rivals;
}

}  // namespace kernlift::schedule
