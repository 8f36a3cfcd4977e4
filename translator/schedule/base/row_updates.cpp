#include "translator/schedule/base/row_updates.h"

namespace kernlift::schedule {

RowUpdate RowUpdateOf(const analysis::Survey& survey, const analysis::Ranges& ranges, ir::LoopId loop) {
  constexpr analysis::Wide kNearBytes = 16;
  const auto is_inside = [&](const analysis::Access& access) {
    return access.function == ir::kKernelFunction && survey.kernel().loops.Innermost(access.block) == loop;
  };
  bool updates = false;
  bool is_entangled = false;
  for (const analysis::Access& store : ranges.accesses) {
    if (!store.writes() || !is_inside(store)) continue;
    const analysis::Wide step =
        analysis::Magnitude(store.index.CoefficientOf(ranges.counters[loop].variable)) *
        SizeOf(survey.module.memories[store.memory()].element);
    for (const analysis::Access& load : ranges.accesses) {
      if (!load.reads() || !is_inside(load) || load.memory() != store.memory()) continue;
      const bool is_own =
          load.index == store.index && ranges.IsRegular(load.index) && step > 0 && step <= kNearBytes;
      (is_own ? updates : is_entangled) = true;
    }
  }
  return !updates ? RowUpdate::kNone : is_entangled ? RowUpdate::kEntangled : RowUpdate::kAlone;
}

}  // namespace kernlift::schedule
