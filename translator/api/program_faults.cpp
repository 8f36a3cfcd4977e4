#include <algorithm>
#include <utility>

#include "translator/analysis/ranges.h"
#include "translator/analysis/store_order.h"
#include "translator/api/program.h"

namespace kernlift {

Fault Program::Describe(const FaultRecord& record) const {
  const ir::Module& module = survey()->module;
  Fault fault{.exception = module.sites[static_cast<ir::SiteId>(record.site - 1)], .item = record.item};
  if (fault.exception.AwaitsClass()) {
    const auto site = static_cast<ir::SiteId>(record.site - 1);
    fault.uninitialised_class = fault.exception.class_name;
    fault.follows_stores = analysis::MayFollowStores(*survey(), site);
    const auto use = std::ranges::find(survey()->checks, site,
                                       [](const ir::Instruction* check) { return check->As<ir::SiteId>(); });
    if (use != survey()->checks.end()) fault.stack = ir::PathOf(module, (*use)->location);
  }
  if (fault.exception.BailsOut()) fault.bailout = &binding().bailouts.at(record.site - 1);
  // The rest of the record may be that of another item, whose fault this one overruled.
  if (fault.IsStop()) return fault;
  size_t next = 0;
  for (ExceptionArgument& argument : fault.exception.arguments) {
    for (TextPiece& piece : argument.pieces) {
      if (piece.type && next < record.values.size()) piece.bits = record.values.at(next++);
    }
  }
  const auto add_frames = [&](int32_t number) {
    const auto location = static_cast<ir::LocationId>(number);
    if (!module.locations.Has(location)) return;
    for (Frame& frame : ir::PathOf(module, location)) fault.stack.push_back(std::move(frame));
  };
  add_frames(record.location);
  std::for_each_n(record.calls.begin(), std::clamp<int32_t>(record.call_count, 0, FaultRecord::kMaxCalls),
                  add_frames);
  for (ExceptionArgument& argument : fault.exception.arguments) {
    if (!argument.cause) continue;
    const auto shared =
        fault.stack.begin() + std::min<ptrdiff_t>(argument.cause->own_frames, std::ssize(fault.stack));
    argument.cause->stack.insert(argument.cause->stack.end(), shared, fault.stack.end());
  }
  return fault;
}

}  // namespace kernlift
