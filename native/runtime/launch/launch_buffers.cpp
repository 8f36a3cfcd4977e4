#include "native/runtime/launch/launch_buffers.h"

#include <algorithm>
#include <utility>

namespace kernlift::runtime {
namespace {

using Lifetime = Placement::Lifetime;
using Transport = Placement::Transport;

/// The part whose earlier contents do not matter.
Span Replaced(const BufferUse& use) { return use.read.empty() && use.IsFilled() ? use.written : Span{}; }

/// The order in which results reach Java, where other threads may be watching.
enum class Rank : uint8_t {
  kClaim,       ///< Atomics such as tickets, which give the launch the right to its other stores.
  kData,        ///< Plain arrays and fields.
  kAtomic,      ///< Atomics that an item updates before all else.
  kLateAtomic,  ///< Atomics that may announce the data.
  kFlag,        ///< Volatile fields, and atomics that are only set.
};

Rank RankOf(const BufferUse& use, const BufferArgument& buffer) {
  if (use.atomics.empty()) return buffer.is_volatile ? Rank::kFlag : Rank::kData;
  if (!use.atomics_follow_stores) return use.ObservesAtomics() ? Rank::kClaim : Rank::kAtomic;
  return use.atomics.front().combiner == Combiner::kSet ? Rank::kFlag : Rank::kLateAtomic;
}

}  // namespace

LaunchBuffers::LaunchBuffers(const Binding& binding, const Request& request, DeviceContext& context,
                             std::span<const BufferUse> uses, bool has_run, bool may_be_outdated)
    : binding_(binding),
      request_(request),
      context_(context),
      uses_(uses),
      may_discard_(may_be_outdated || request.MayBeDiscarded(binding, uses)),
      rules_(context.RulesFor(request.mode)),
      transfers_(uses.size()),
      states_(uses.size()) {
  rules_.is_tentative = !has_run || may_discard_;
}

void LaunchBuffers::CopyIn(size_t buffer, HostBuffer& host, std::function<bool()> has_faulted, Queue& queue) {
  Transfer& transfer = transfers_[buffer];
  transfer.host = &host;
  transfer.name = binding_.buffers[buffer].name;
  transfer.use = &uses_[buffer];
  transfer.has_faulted = std::move(has_faulted);
  if (Residency* keeper = request_.KeeperOf(buffer)) return BindResident(buffer, *keeper, queue);
  Provide(transfer, Lifetime::kLaunch, queue);
}

void LaunchBuffers::CopyIn(SliceBuffer& part, const BufferUse& use, std::function<bool()> has_faulted,
                           Queue& queue) {
  part.transfer = {.host = &part.view,
                   .name = binding_.buffers[part.buffer].name,
                   .use = &use,
                   .has_faulted = std::move(has_faulted)};
  Provide(part.transfer, Lifetime::kSlice, queue);
}

void LaunchBuffers::Provide(Transfer& transfer, Lifetime lifetime, Queue& queue) {
  HostBuffer& host = *transfer.host;
  const BufferUse& use = *transfer.use;
  const size_t bytes = host.BytesOf(host.length());
  const Placement& placement = transfer.placement = Place(host, use, lifetime, rules_);
  if (placement.transport == Transport::kZeroCopy) {
    transfer.device = context_.pool().Wrap(placement.address, bytes, !use.written.empty());
    transfer.is_touched = !use.written.empty();
    return;
  }
  transfer.device = context_.pool().Acquire(
      bytes, placement.transport == Transport::kShared ? Storage::kShared : Storage::kDevice);
  if (placement.NeedsTwin())
    transfer.twin = context_.host_pool().Acquire(host.BytesOf(LengthOf(use.written)), Storage::kHost);
  // No element may be read twice, or the device could start from another value than its twin.
  const Span both = Hull(use.read, use.Preserved());
  if (LengthOf(both) <= LengthOf(use.read) + LengthOf(use.Preserved())) {
    queue.Upload(transfer, both);
  } else {
    queue.Upload(transfer, use.read);
    queue.Upload(transfer, use.Preserved());
  }
}

void LaunchBuffers::BindResident(size_t buffer, Residency& keeper, Queue& queue) {
  Transfer& transfer = transfers_[buffer];
  HostBuffer& host = *transfer.host;
  const BufferUse& use = uses_[buffer];
  State& state = states_[buffer];
  transfer.placement = Place(host, use, Lifetime::kResident, rules_);
  const Storage storage =
      transfer.placement.transport == Transport::kShared ? Storage::kShared : Storage::kDevice;
  state.copy = &keeper.Bind(host, binding_.buffers[buffer].name, context_, storage);
  transfer.device = state.copy->device;
  if (state.copy->is_stale || !use.written.empty()) state.copy->PrepareChange();
  const bool needs_range = request_.facts.RangeOfElements(buffer) != nullptr;
  state.copy->holds_indices |= needs_range;
  if (state.copy->is_stale && !Covers(Replaced(use), {0, host.length()}))
    state.copy->Upload(transfer, use, queue);
  if (needs_range && !state.copy->range) state.copy->Measure(context_);
  if (!may_discard_ || use.written.empty() || state.copy->is_stale) return;
  const size_t bytes = host.BytesOf(LengthOf(use.written));
  state.backup = context_.pool().Acquire(bytes, Storage::kDevice);
  queue.CopyOnDevice(transfer.device, host.BytesOf(use.written.begin), state.backup, 0, bytes);
}

void LaunchBuffers::FetchLog(Queue& queue) {
  for (size_t i = 0; i < transfers_.size(); ++i) {
    if (!IsLog(i) || uses_[i].written.empty()) continue;
    queue.Download(transfers_[i], uses_[i].written);
    queue.Finish();
    // Each try has a log of its own.
    transfers_[i].is_touched = false;
  }
}

void LaunchBuffers::CopyOut(std::list<SliceBuffer>& parts, bool is_last, Queue& queue) {
  const auto for_each_output = [&](const auto& copy) {
    const auto offer = [&](size_t buffer, Transfer& transfer) {
      if (transfer.device && !IsLog(buffer) && states_[buffer].copy == nullptr &&
          !transfer.use->written.empty())
        copy(transfer, RankOf(*transfer.use, binding_.buffers[buffer]));
    };
    for (size_t i = 0; is_last && i < transfers_.size(); ++i) offer(i, transfers_[i]);
    for (SliceBuffer& part : parts) offer(part.buffer, part.transfer);
  };
  for_each_output([&](Transfer& transfer, Rank /*rank*/) {
    if (transfer.use->ObservesAtomics()) queue.Verify(transfer, transfer.use->written);
  });
  for (const Rank due : {Rank::kClaim, Rank::kData, Rank::kAtomic, Rank::kLateAtomic, Rank::kFlag}) {
    for_each_output([&](Transfer& transfer, Rank rank) {
      if (rank != due) return;
      const Span written = transfer.use->written;
      transfer.placement.transport == Transport::kZeroCopy ? queue.Reveal(transfer, written)
                                                           : queue.Download(transfer, written);
    });
  }
}

void LaunchBuffers::NoteDeliveries(const std::list<SliceBuffer>& parts) {
  for (const SliceBuffer& part : parts) states_[part.buffer].is_touched |= part.transfer.is_touched;
}

bool LaunchBuffers::HasDelivered() const {
  return std::ranges::any_of(transfers_, &Transfer::is_touched) ||
         std::ranges::any_of(states_, &State::is_touched);
}

void LaunchBuffers::KeepResults() {
  for (size_t i = 0; i < states_.size(); ++i) {
    if (states_[i].copy != nullptr) states_[i].copy->NoteLaunch(uses_[i]);
  }
}

// A copy that was not uploaded, since the launch was to fill it, has no contents in the other items'
// elements.
void LaunchBuffers::KeepPartialResults() {
  for (size_t i = 0; i < states_.size(); ++i) {
    if (states_[i].copy != nullptr && states_[i].copy->is_stale && transfers_[i].sent == 0)
      states_[i].copy = nullptr;
  }
  KeepResults();
}

// A copy without a backup is unchanged, or still stale.
void LaunchBuffers::DiscardResults(Queue& queue) {
  for (size_t i = 0; i < states_.size(); ++i) {
    if (!states_[i].backup) continue;
    const HostBuffer& host = *transfers_[i].host;
    queue.CopyOnDevice(states_[i].backup, 0, transfers_[i].device, host.BytesOf(uses_[i].written.begin),
                       host.BytesOf(LengthOf(uses_[i].written)));
  }
  queue.Finish();
}

void LaunchBuffers::AssessDamage(bool would_differ, Execution& failed) {
  // Results that reached Java do no harm if the next try stores to the same elements, and does not read them.
  bool is_repeatable = true;
  for (size_t i = 0; i < transfers_.size(); ++i) {
    if (IsLog(i) || (!transfers_[i].is_touched && !states_[i].is_touched)) continue;
    is_repeatable &= uses_[i].read.empty() && (!would_differ || uses_[i].IsFilled());
    failed.spoiled_arrays.push_back(binding_.buffers[i].name);
  }
  for (size_t i = 0; i < transfers_.size(); ++i) {
    const BufferUse& use = uses_[i];
    if (IsLog(i) || use.written.empty()) continue;
    bool is_lost = !is_repeatable && (would_differ || transfers_[i].delivered < LengthOf(use.written));
    if (Residency::Copy* copy = states_[i].copy) {
      is_lost |= !Covers(Replaced(use), copy->unfetched.hull());
      copy->is_stale = true;
      copy->unfetched = {};
    }
    if (is_lost) failed.lost_arrays.push_back(binding_.buffers[i].name);
  }
}

}  // namespace kernlift::runtime
