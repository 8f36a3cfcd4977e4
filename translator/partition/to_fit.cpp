#include <algorithm>
#include <utility>

#include "translator/partition/policies.h"
#include "translator/schedule/base/capabilities.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::partition {
namespace {

/// Blames the access that reaches furthest in the buffer that a slice needs most of.
Diagnostic DescribeMisfit(const Partitioner& partitioner, const Partition& partition, Span ids) {
  const Reach reach =
      partition.probe->ReachOf(static_cast<int32_t>(ids.begin), static_cast<int32_t>(LengthOf(ids)));
  const std::vector<Window> windows = partitioner.Windows(partition, reach);
  const auto blame = [&](size_t access) {
    const auto buffer = partition.probe->accesses()[access]->As<size_t>();
    return std::pair(partitioner.Bytes(buffer, windows[buffer]), LengthOf(reach[access]));
  };
  size_t worst = 0;
  for (size_t i = 1; i < reach.size(); ++i) worst = blame(i) > blame(worst) ? i : worst;
  const ir::Instruction& access = *partition.probe->accesses().at(worst);
  return schedule::Lack(
      codes::kCannotSlice,
      Format("the launch cannot run in slices that fit the device: even for {:.0f} of its work items, "
             "this {} {} may touch any of the elements {} to {}",
             partitioner.Items(partition, LengthOf(ids)), access.op == ir::Op::kLoad ? "read of" : "write to",
             partitioner.binding().buffers[access.As<size_t>()].name, reach[worst].begin,
             reach[worst].end - 1),
      "Keep what one work item touches together, as in a[id * width + k], or split the array over "
      "several launches.",
      ir::PathOf(partition.probe->module(), access.location));
}

Diagnostic DescribeRestart(const Binding& binding) {
  const Diagnostic* bailout = binding.bailouts.empty() ? nullptr : &binding.bailouts.begin()->second;
  if (bailout != nullptr && bailout->code == codes::kTooDeep) {
    return schedule::Lack(codes::kCannotSlice,
                          "the launch cannot run in slices: this recursion may go too deep for a device, and "
                          "the launch could not "
                          "start again in Java once slices have changed the arrays",
                          "Write the recursion as a loop, or split the arrays over several launches.",
                          bailout->path);
  }
  if (bailout != nullptr) {
    return schedule::Lack(
        codes::kCannotSlice,
        "the launch cannot run in slices: this loop may wait for a Java thread, and the launch could not "
        "start again in Java once slices have changed the arrays",
        "Read the volatile or atomic once before the loop, or split the arrays over several launches.",
        bailout->path);
  }
  if (!binding.printing.sites.empty()) {
    return schedule::Lack(codes::kCannotSlice,
                          "the launch cannot run in slices: what it prints may need Java, and it could not "
                          "start again there once slices have changed the arrays",
                          "Store the values in an array, and print them after the launch.",
                          binding.printing.sites.front().path);
  }
  return schedule::Lack(
      codes::kCannotSlice,
      "the launch cannot run in slices: it may come to a class that is not initialised yet, and could not "
      "start again once slices have changed the arrays",
      "Use the classes that the kernel names once before the launch, so that they are initialised.", {});
}

Diagnostic DescribeLateRead(const std::string& name) {
  return schedule::Lack(
      codes::kCannotSlice,
      Format("the launch cannot run in slices: it uses the value of {} after updating an atomic, and could "
             "not start again if a thread changed that value once slices have changed the arrays",
             name),
      "Use a reduction or a Resident block for the atomics, or split the arrays over several launches.", {});
}

}  // namespace

void PartitionToFit(Partitioner& partitioner) {
  if (partitioner.binding().may_restart)
    return partitioner.Decline(
        partitioner.result().obstacle.emplace(DescribeRestart(partitioner.binding())).cause);
  if (const std::optional<std::string> name = partitioner.FindLateRead())
    return partitioner.Decline(partitioner.result().obstacle.emplace(DescribeLateRead(*name)).cause);
  Partition partition = partitioner.BestPartition();
  const auto windows = [&](int64_t extent) {
    return partitioner.Windows(partition, partitioner.TypicalReach(partition, extent));
  };
  // Where neighbouring slices share much, wider ones copy it less often.
  const uint64_t wanted =
      std::max(partitioner.tuning().slice_bytes,
               4 * partitioner.VaryingBytes(partition.coverages, windows(partition.narrowest)));
  const int64_t extent = partitioner.Widest(partition, [&](int64_t wider) {
    const std::vector<Window> typical = windows(wider);
    return partitioner.Fits(partition.coverages, typical, Slicing::kInFlight) &&
           (partitioner.VaryingBytes(partition.coverages, typical) <= wanted ||
            partitioner.Items(partition, wider) <= partitioner.ItemsToFill());
  });
  std::optional<Span> misfit = partitioner.MakeSlices(partition, extent);
  if (misfit && std::ranges::count(partition.coverages, Coverage::kSpan) > 0) {
    std::ranges::replace(partition.coverages, Coverage::kSpan, Coverage::kPieces);
    misfit = partitioner.MakeSlices(partition, extent);
  }
  if (misfit)
    return partitioner.Decline(
        partitioner.result().obstacle.emplace(DescribeMisfit(partitioner, partition, *misfit)).cause);
  for (const RangeSlice& slice : partitioner.result().slices) {
    partitioner.result().is_serial |=
        !partitioner.Fits(partition.coverages, slice.windows, Slicing::kInFlight);
  }
  for (size_t i = 0; i < partitioner.BufferCount(); ++i)
    partitioner.result().is_serial |= partitioner.IsEntangled(i);
  partitioner.result().reason =
      Format("the data does not fit the device at once, so it goes through in {}", partitioner.Count());
}

}  // namespace kernlift::partition
