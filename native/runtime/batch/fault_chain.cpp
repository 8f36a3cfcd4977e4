#include "native/runtime/batch/fault_chain.h"

#include <utility>

namespace kernlift::runtime {

PooledBuffer FaultChain::Add(Ticket ticket, std::shared_ptr<const Program> program, DeviceContext& context,
                             Queue& queue) {
  return links_.emplace_back(std::move(ticket), std::move(program), context, queue).record.buffer();
}

std::optional<QueuedFault> FaultChain::Finish(Queue& queue) {
  if (!empty()) links_.back().record.Download(queue);
  queue.Finish();
  if (empty() || links_.back().record.contents().site == 0) {
    for (Link& link : links_) link.record.Recycle(queue);
    links_.clear();
    return std::nullopt;
  }
  for (Link& link : links_) link.record.Download(queue);
  queue.Finish();
  for (const Link& link : std::exchange(links_, {})) {
    if (link.record.contents().site > 0)
      return QueuedFault{link.ticket, link.program->Describe(link.record.contents())};
  }
  KL_UNREACHABLE();
}

}  // namespace kernlift::runtime
