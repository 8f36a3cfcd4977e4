#include "native/runtime/holdings.h"

#include <utility>

#include "native/runtime/lending.h"

namespace kernlift::runtime {
namespace {

/// The part whose earlier contents do not matter.
Span Replaced(const BufferUse& use) { return use.read.empty() && use.written_in_full ? use.written : Span{}; }

}  // namespace

Transfer Provide(HostBuffer& host, std::string_view name, const BufferUse& use, DeviceContext& context,
                 Lane& lane) {
  const size_t bytes = host.BytesOf(host.length());
  Transfer transfer{&host, context.pool().Acquire(bytes, lane.SharesBuffersOf(bytes)), name};
  const Span both = Hull(use.read, use.Preserved());
  if (LengthOf(both) <= LengthOf(use.read) + LengthOf(use.Preserved())) {
    lane.Upload(transfer, both);
  } else {
    lane.Upload(transfer, use.read);
    lane.Upload(transfer, use.Preserved());
  }
  return transfer;
}

Holdings::Holdings(const Binding& binding, const Request& request, DeviceContext& context,
                   std::span<const BufferUse> uses, bool has_run)
    : binding_(binding),
      request_(request),
      context_(context),
      uses_(uses),
      has_run_(has_run),
      transfers_(uses.size()),
      copies_(uses.size()) {}

void Holdings::CopyIn(size_t buffer, HostBuffer& host, Lane& lane) {
  const std::string& name = binding_.buffers[buffer].name;
  Residency* keeper = request_.KeeperOf(buffer);
  if (keeper == nullptr) {
    if (!TryToLend(buffer, host, lane))
      transfers_[buffer] = Provide(host, name, uses_[buffer], context_, lane);
    return;
  }
  const Residency::Copy* copy = copies_[buffer] = &keeper->Bind(host, name, context_, lane.mode());
  transfers_[buffer] = {&host, copy->device, name};
  const Span all{0, host.length()};
  if (copy->is_stale && !Covers(Replaced(uses_[buffer]), all)) lane.Upload(transfers_[buffer], all);
}

bool Holdings::TryToLend(size_t buffer, HostBuffer& host, const Lane& lane) {
  if (lane.mode() != LaneMode::kShared) return false;
  std::shared_ptr<std::byte> loan = LendForLaunch(host, uses_[buffer], context_, has_run_);
  if (!loan) return false;
  const bool is_written = !uses_[buffer].written.empty();
  std::byte* elements = (loans_[buffer] = std::move(loan)).get();
  transfers_[buffer] = {.host = &host,
                        .device = context_.pool().Wrap(elements, host.BytesOf(host.length()), is_written),
                        .name = binding_.buffers[buffer].name,
                        .is_touched = is_written};
  return true;
}

void Holdings::CopyOut(Lane& lane) {
  for (size_t i = 0; i < transfers_.size(); ++i) {
    if (!transfers_[i].device || copies_[i] != nullptr) continue;
    if (loans_.contains(i)) {
      lane.Reveal(transfers_[i], uses_[i].written);
    } else {
      lane.Download(transfers_[i], uses_[i].written);
    }
  }
}

void Holdings::NoteResidentResults() {
  for (size_t i = 0; i < copies_.size(); ++i) {
    if (copies_[i] == nullptr) continue;
    copies_[i]->is_stale = false;
    copies_[i]->unfetched = Hull(copies_[i]->unfetched, uses_[i].written);
  }
}

void Holdings::AssessDamage(Execution& failed) {
  // Results that reached Java do no harm unless they have replaced something that the kernel reads.
  bool has_changed_input = false;
  for (size_t i = 0; i < transfers_.size(); ++i) {
    if (!transfers_[i].is_touched && !touched_.contains(i)) continue;
    has_changed_input |= !uses_[i].read.empty();
    failed.spoiled_arrays.push_back(binding_.buffers[i].name);
  }
  for (size_t i = 0; i < transfers_.size(); ++i) {
    const BufferUse& use = uses_[i];
    if (use.written.empty()) continue;
    bool is_lost = has_changed_input && transfers_[i].delivered < LengthOf(use.written);
    if (Residency::Copy* copy = copies_[i]) {
      is_lost |= !Covers(Replaced(use), copy->unfetched);
      copy->is_stale = true;
      copy->unfetched = {};
    }
    if (is_lost) failed.lost_arrays.push_back(binding_.buffers[i].name);
  }
}

}  // namespace kernlift::runtime
