#pragma once

#include <functional>
#include <span>
#include <string>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// Says what becomes of a buffer beyond the spans that are copied. It may give nothing.
using BufferRemark = std::function<std::string(size_t buffer, std::span<const BufferUse> uses)>;

/// The text of `Program::Explain`. `generate` gives the source of the choice's plan, or of a producer's.
std::string Explain(const Choice& choice, const std::function<Source(const LaunchPlan&)>& generate,
                    const BufferRemark& remark);

}  // namespace kernlift::schedule
