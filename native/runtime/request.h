#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "native/runtime/host_buffer.h"
#include "native/runtime/lane.h"
#include "native/runtime/residency.h"
#include "translator/api/fault.h"

namespace kernlift::runtime {

/// One `execute`, with the kernel object's values.
struct Request {
  /// What keeps a buffer on the device after the launch, if anything.
  Residency* KeeperOf(size_t buffer) const {
    Residency* own = buffers[buffer]->IsOneArray() ? residency : nullptr;
    return kept.empty() ? own : kept[buffer].value_or(own);
  }

  LaunchFacts facts;
  Options options;
  LaneMode mode = LaneMode::kShared;
  bool may_overlap = true;
  HostBuffers buffers;
  /// Where an explicit kernel's arrays stay between launches. Null in implicit mode.
  Residency* residency = nullptr;
  /// For each buffer that is `Resident`'s: where it stays, or null if this launch must copy it. Empty if none
  /// is.
  std::vector<std::optional<Residency*>> kept;
  /// Told of a pass that is about to start. False ends the launch, but only after pass 0.
  std::function<bool(int32_t pass)> gate = [](int32_t) { return true; };
  /// The work items of one pass.
  int64_t Items() const { return int64_t{facts.global[0]} * facts.global[1] * facts.global[2]; }
};

/// How one try at a request ended.
struct Execution {
  std::optional<Diagnostic> failure;
  /// After a failure, the arrays that it cost. With none, the launch can be repeated, here or elsewhere.
  std::vector<std::string> lost_arrays;
  std::optional<FaultRecord> fault;
  std::vector<Event> events;
};

}  // namespace kernlift::runtime
