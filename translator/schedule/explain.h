#pragma once

#include <functional>
#include <span>
#include <string>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// Says what becomes of a buffer beyond the spans that are copied. It may give nothing.
using BufferRemark = std::function<std::string(size_t buffer, std::span<const BufferUse> uses)>;

/// The text of `Program::Explain`. `source` is that of the choice's schedule.
std::string Explain(const LaunchFacts& facts, const Choice& choice, const Source& source,
                    const BufferRemark& remark);

}  // namespace kernlift::schedule
