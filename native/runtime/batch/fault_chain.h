#pragma once

#include <list>
#include <memory>
#include <optional>

#include "native/runtime/launch/fault_records.h"
#include "translator/api/program.h"

namespace kernlift::runtime {

/// Who made a queued launch.
struct Ticket {
  int32_t number = 0;
  std::shared_ptr<const void> classes;  ///< What the caller needs to turn a fault into an exception.
};

/// A work item of a queued launch has faulted. The launches behind that one have done nothing.
struct QueuedFault {
  Ticket ticket;
  Fault fault;
};

/// The fault records of the queued launches that can fault. Every launch behind one of those tests the latest
/// record before it does anything, and passes a claim on to its own.
class FaultChain {
 public:
  size_t size() const { return links_.size(); }
  bool empty() const { return links_.empty(); }
  /// Null if there is none.
  PooledBuffer latest() const { return empty() ? nullptr : links_.back().record.buffer(); }

  /// Gives the record for the next launch. Throws `cl::Error`.
  PooledBuffer Add(Ticket ticket, std::shared_ptr<const Program> program, DeviceContext& context,
                   Queue& queue);
  /// Takes that back, for a launch that was not queued after all.
  void RemoveLatest() { links_.pop_back(); }
  /// Waits for the queue, and empties the chain. Throws `cl::Error`.
  std::optional<QueuedFault> Finish(Queue& queue);

 private:
  struct Link {
    Link(Ticket ticket, std::shared_ptr<const Program> program, DeviceContext& context, Queue& queue)
        : ticket(std::move(ticket)), program(std::move(program)), record(context, queue) {}

    Ticket ticket;
    std::shared_ptr<const Program> program;
    DeviceFaultRecord record;
  };

  std::list<Link> links_;
};

}  // namespace kernlift::runtime
