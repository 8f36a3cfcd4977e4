#include "native/runtime/queue/traced_copy.h"

#include <algorithm>

#include "translator/support/format.h"

namespace kernlift::runtime {

void TracedCopy::Add(const Transfer& transfer) {
  const int64_t elements = direction_ == Activity::kCopyIn ? transfer.sent : transfer.delivered;
  if (!traced_ || elements == 0) return;
  bytes_ += transfer.host->BytesOf(elements);
  if (std::ranges::count(names_, transfer.name) == 0) names_.emplace_back(transfer.name);
}

void TracedCopy::End(std::span<const Transfer> transfers, Queue* queue) {
  if (!traced_) return;
  for (const Transfer& transfer : transfers) Add(transfer);
  if (bytes_ == 0) return;
  if (queue != nullptr) queue->Finish();
  traced_.End(static_cast<int64_t>(bytes_), Join(names_, ", "));
}

}  // namespace kernlift::runtime
