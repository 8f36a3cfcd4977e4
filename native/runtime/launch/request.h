#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "native/runtime/memory/host_buffer.h"
#include "native/runtime/queue/queue.h"
#include "native/runtime/resident/residency.h"
#include "translator/partition/slicing.h"
#include "translator/types/shared_reads.h"

namespace kernlift::runtime {

/// Where a request's buffers were found among the arrays that `Resident` keeps.
struct ResidentSearch {
  struct Find {
    size_t place = 0;            ///< In the register.
    std::optional<size_t> user;  ///< The buffer that is exactly that array.
  };

  uint64_t edition = 0;  ///< Of the register.
  std::vector<Find> finds;
};

/// The live objects that a request was read from.
class RequestSource {
 public:
  /// Whether reading them again gives the same objects, and the same scalars but for the volatile ones.
  virtual bool HasSameObjects() const = 0;
  /// Whether each volatile scalar still has the request's value.
  virtual bool HasSameVolatiles() const = 0;

 protected:
  ~RequestSource() = default;
};

/// One `execute`, with the kernel object's values.
struct Request {
  /// What keeps a buffer on the device after the launch, if anything.
  Residency* KeeperOf(size_t buffer) const {
    Residency* own = buffers[buffer]->IsOneArray() ? residency : nullptr;
    return kept.empty() ? own : kept[buffer].value_or(own);
  }
  /// No `put` or `get` can name the array inside an atomic, so it travels at every launch.
  void NeverKeepVolatiles(const Binding& binding) {
    for (size_t i = 0; residency != nullptr && i < buffers.size(); ++i) {
      if (!binding.buffers[i].is_volatile) continue;
      kept.resize(buffers.size());
      kept[i] = nullptr;
    }
  }
  /// `slicing` is null for a launch without slices.
  Placement::Lifetime LifetimeOf(size_t buffer, const Slicing* slicing) const {
    if (KeeperOf(buffer) != nullptr) return Placement::Lifetime::kResident;
    return slicing != nullptr && !slicing->is_shared[buffer] ? Placement::Lifetime::kSlice
                                                             : Placement::Lifetime::kLaunch;
  }
  /// Whether the launch may have to leave no trace, and start again.
  bool MayBeDiscarded(const Binding& binding, std::span<const BufferUse> uses) const {
    const SharedReads reads(binding, uses, facts.passes);
    for (size_t i = 0; i < uses.size(); ++i) {
      if (reads.MayConflict(i) && KeeperOf(i) == nullptr) return true;
    }
    return binding.may_restart || binding.reads_fields_late;
  }
  /// The work items of one pass.
  int64_t Items() const { return int64_t{facts.global[0]} * facts.global[1] * facts.global[2]; }
  /// Waits until the launch may use the atomics that it updates, and gives what keeps its turn.
  std::shared_ptr<void> AwaitTurn(std::span<const BufferUse> uses) const {
    const bool has_atomics =
        std::ranges::any_of(uses, [](const BufferUse& use) { return !use.atomics.empty(); });
    return has_atomics && take_turn ? take_turn(uses) : nullptr;
  }

  LaunchFacts facts;
  Options options;
  QueueMode mode = QueueMode::kShared;
  bool may_overlap = true;
  HostBuffers buffers;
  std::span<const SizeElement> sizes;     ///< What the last of its scalars were read from.
  const RequestSource* source = nullptr;  ///< Null for a hand-written kernel.
  int restarts = 0;                       ///< How often this launch has thrown `ReadingOutdated`.
  int32_t first_pass = 0;                 ///< Those before it have brought their results to Java.
  /// If it is not 0, every request with this number has these very buffers, over the same arrays.
  uint64_t series = 0;
  /// Where an explicit kernel's arrays stay between launches. Null in implicit mode.
  Residency* residency = nullptr;
  /// For each buffer that is `Resident`'s: where it stays, or null if this launch must copy it. Empty if none
  /// is.
  std::vector<std::optional<Residency*>> kept;
  ResidentSearch resident_search;
  /// Told of a pass that is about to start, or of -1 for one that threads may not learn of. False ends the
  /// launch, but only after its first pass.
  std::function<bool(int32_t pass)> gate;
  /// Asked once the log of what the items print has come, and no other result. After a no, the launch leaves
  /// no trace. It may be null.
  std::function<bool()> accepts_log;
  /// Work for the host, once the last pass is on its way to the device. It may be null.
  std::function<void(std::span<const BufferUse>)> meanwhile;
  /// Keeps a launch that uses the values of atomics apart from all others that update the same ones.
  std::function<std::shared_ptr<void>(std::span<const BufferUse>)> take_turn;
};

/// How one try at a request ended.
struct Execution {
  std::optional<Diagnostic> failure;
  /// After a failure, the arrays that it cost. With none, the launch can be repeated, here or elsewhere.
  std::vector<std::string> lost_arrays;
  /// After a failure, the arrays that hold some results, and are right only once it has been repeated.
  std::vector<std::string> spoiled_arrays;
  std::optional<FaultRecord> fault;
  std::optional<int32_t> next_pass;  ///< As in `Outcome`.
  std::vector<Event> events;
};

}  // namespace kernlift::runtime
