#include "native/runtime/batch/held_array.h"

#include <utility>

namespace kernlift::runtime {

HeldArray::HeldArray(const HostBuffer& array, std::string name, DeviceContext& context, const Queue& queue)
    : host_(array.Retain()),
      name_(std::move(name)),
      context_(context),
      device_(context.pool().Acquire(array.BytesOf(array.length()), context.StorageFor(queue))),
      whole_{.written = {0, array.length()}} {}

// Where the batch has stored every element plainly, an update by another thread would race with that store.
bool HeldArray::CanMerge(const HeldArray* held, const BufferUse& use) {
  if (use.atomics.empty() || (held != nullptr && held->stored_.Contains(use.written))) return true;
  const Combiner combiner =
      held != nullptr && held->HasAtomics() ? held->whole_.atomics[0].combiner : use.atomics[0].combiner;
  return !use.ObservesAtomics() &&
         std::ranges::all_of(use.atomics, [&](const AtomicSpan& each) { return each.combiner == combiner; });
}

// A twin must hold exactly what the device started from. Another thread may have stored to an element since
// it was uploaded, so one that gets a twin is uploaded again.
void HeldArray::Provide(Transfer& transfer, const BufferUse& use, bool is_filled, Queue& queue) {
  transfer.device = device_;
  transfer.use = &whole_;
  for (const Span unstored : stored_.GapsIn(is_filled ? Span{} : use.written)) {
    for (const Span span : twinned_.GapsIn(unstored)) {
      if (!twin_) twin_ = context_.host_pool().Acquire(host_->BytesOf(host_->length()), Storage::kHost);
      transfer.twin = twin_;
      Upload(transfer, span, queue);
      twinned_.Add(span);
    }
  }
  transfer.twin = nullptr;
  for (const Span span : valid_.GapsIn(use.read)) Upload(transfer, span, queue);
}

void HeldArray::Upload(Transfer& transfer, Span span, Queue& queue) {
  is_used_&& queue.IsBusy() ? queue.UploadInOrder(transfer, span) : queue.Upload(transfer, span);
  valid_.Add(span);
}

void HeldArray::NoteLaunch(const BufferUse& use, bool is_filled) {
  is_used_ = true;
  if (!use.atomics.empty() && !stored_.Contains(use.written))
    whole_.atomics = {{whole_.written, use.atomics[0].combiner}};
  if (!is_filled) return;
  valid_.Add(use.written);
  stored_.Add(use.written);
  twinned_.Remove(use.written);
}

void HeldArray::Forget(Span span) {
  for (SpanSet* set : {&valid_, &stored_, &twinned_}) set->Remove(span);
}

void HeldArray::Download(std::list<Transfer>& transfers, Queue& queue) {
  const auto download = [&](const SpanSet& spans, Placement::Merge merge) {
    if (spans.empty()) return;
    Transfer& transfer = transfers.emplace_back(Transfer{.host = host_.get(),
                                                         .device = device_,
                                                         .name = name_,
                                                         .placement = {.merge = merge},
                                                         .use = &whole_,
                                                         .twin = twin_});
    for (const Span span : spans.spans()) queue.Download(transfer, span);
  };
  download(stored_, Placement::Merge::kWhole);
  download(twinned_, HasAtomics() ? Placement::Merge::kAtomic : Placement::Merge::kChanges);
}

void HeldArray::NoteDownload() {
  stored_ = {};
  twinned_ = {};
  twin_ = nullptr;
  whole_.atomics.clear();
}

}  // namespace kernlift::runtime
