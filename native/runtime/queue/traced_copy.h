#pragma once

#include <span>
#include <string>
#include <vector>

#include "native/runtime/base/trace.h"
#include "native/runtime/queue/queue.h"

namespace kernlift::runtime {

/// Copies in one direction, from now until `End`. If nothing has moved by then, it leaves no trace.
class TracedCopy {
 public:
  /// `kCopyIn` or `kCopyOut`.
  explicit TracedCopy(Activity direction) : direction_(direction), traced_(direction) {}

  /// Counts what the transfer has sent, or delivered.
  void Add(const Transfer& transfer);
  /// Counts these too. Given a queue, and only if the copy is traced, first waits for it. Throws `cl::Error`.
  void End(std::span<const Transfer> transfers = {}, Queue* queue = nullptr);

 private:
  Activity direction_;
  Traced traced_;
  size_t bytes_ = 0;
  std::vector<std::string> names_;
};

}  // namespace kernlift::runtime
