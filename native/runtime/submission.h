#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "native/runtime/lane.h"
#include "native/runtime/variants.h"

namespace kernlift::runtime {

/// Passes of one prepared variant on one lane: its arguments and its fault. It must stay where it is until
/// that lane has finished or been abandoned. Throws `cl::Error`.
class Submission {
 public:
  /// `scalars` must outlive this.
  Submission(const Binding& binding, const Prepared& prepared, const std::vector<uint64_t>& scalars)
      : binding_(binding), prepared_(prepared), variant_(*prepared.variant), scalars_(scalars) {}
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  /// Uploads what the variant takes besides the program's buffers.
  void Open(Lane& lane);
  /// Queues the passes, and the download of their fault. See `Lane::Enqueue` for `order`.
  void Enqueue(Lane& lane, std::span<const Transfer> buffers, Span passes, Lane::Order* order = nullptr);
  /// Needs: the lane has finished. Leaves clean fault records to its next launch.
  std::optional<FaultRecord> Close(Lane& lane);

  bool has_started() const { return has_started_; }
  /// False where only the host can keep the pass after a fault from running.
  bool CanQueuePasses() const { return record_count_ != 1; }
  /// As of the lane's last `Finish`.
  std::optional<FaultRecord> fault() const;

 private:
  struct Record {
    Record() : view(&contents, 1, sizeof contents) {}

    FaultRecord contents{};
    MemoryView view;
    Transfer transfer;
  };

  void SetArgument(cl_uint position, std::span<const Transfer> buffers, int32_t pass, Lane& lane);

  const Binding& binding_;
  const Prepared& prepared_;
  Variant& variant_;
  const std::vector<uint64_t>& scalars_;
  Transfer spilled_scalars_;
  /// With two, passes take turns, and each looks at the other's.
  std::array<std::optional<Record>, 2> records_;
  size_t record_count_ = 0;
  bool has_started_ = false;
};

}  // namespace kernlift::runtime
