#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "native/driver/device.h"
#include "translator/support/diagnostic.h"
#include "translator/types/fault.h"

namespace kernlift::runtime {

/// As Java's `Outcome.Status`, which describes each.
enum class Status : uint8_t { kDone, kThrew, kRefused, kFailedLasting, kFailedPassing, kLost };

struct KernelLimits {
  size_t max_group_size = 0;
  size_t preferred_group_multiple = 0;
  uint64_t local_bytes = 0;
  uint64_t private_bytes = 0;
};

/// One command of a profiled queue.
struct Event {
  enum class Kind : uint8_t { kWrite, kExecute, kRead };
  Kind kind = Kind::kExecute;
  std::string label;
  std::array<uint64_t, 4> nanos{};  ///< Queued, submitted, started, ended.
};

struct Times {
  std::chrono::nanoseconds translate{};
  std::chrono::nanoseconds generate{};
  std::chrono::nanoseconds build{};

  bool operator==(const Times&) const = default;
};

/// Adds the time for which it exists to a total.
class Stopwatch {
 public:
  explicit Stopwatch(std::chrono::nanoseconds& total) : total_(total) {}
  ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

 private:
  std::chrono::nanoseconds& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// How one call ended, gathered along the way.
struct Outcome {
  Status status = Status::kDone;
  Diagnostics diagnostics;
  std::vector<std::string> lost_arrays;
  std::vector<std::string> spoiled_arrays;  ///< Of every failed `Execution`.
  std::optional<Fault> fault;
  /// Set if the launch has ended before this pass, so that it and other threads see each other's changes.
  std::optional<int32_t> next_pass;
  std::optional<std::string> source;  ///< Of the variant that this call built, or the text of `Explain`.
  std::optional<KernelLimits> limits;
  std::vector<Event> events;
  Times times;
  size_t builds = 0;  ///< How many this call attempted.

  /// Whether the call was done, with nothing to report and no time taken to prepare it.
  bool IsQuiet() const {
    return status == Status::kDone && diagnostics.empty() && !source && events.empty() && times == Times();
  }
  /// Records why the translator refused the kernel.
  void Refuse(const Diagnostics& reasons);
  /// Records why the device could not run it. A loss stays a loss.
  void Fail(const Diagnostics& reasons);
  /// Records arrays that went with a device. Does nothing for none.
  void Lose(const std::vector<std::string>& arrays, const driver::Device& device);
};

}  // namespace kernlift::runtime
