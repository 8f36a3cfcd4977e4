#include "native/runtime/batch/resident_changes.h"

#include <atomic>
#include <ranges>
#include <utility>

namespace kernlift::runtime {

void ResidentChanges::Note(const std::shared_ptr<ResidentArray>& array, const Queue& queue) {
  if (!fence_) fence_ = queue.NewFence();
  arrays_.try_emplace(array, array->copy()->unfetched.empty());
  array->copy()->fence = fence_;
}

void ResidentChanges::NoteReliance(Residency::Copy& copy, const Queue& queue) {
  if (!reliance_) reliance_ = queue.NewFence();
  copy.NoteReliance(reliance_);
}

void ResidentChanges::NoteUnsure(const std::shared_ptr<ResidentArray>& array, int32_t ticket) {
  unsure_.push_back({array, ticket, array->copy()->unfetched, array->copy()->used});
}

// Marks that another thread has added to must stay. Too many of them only cost a download.
void ResidentChanges::ForgetLaunchesAfter(int32_t ticket) {
  for (Marks& marks : std::views::reverse(unsure_)) {
    const std::lock_guard lock(marks.array->mutex);
    Residency::Copy* copy = marks.array->copy();
    if (marks.ticket <= ticket || copy == nullptr || copy->is_stale || fence_->IsObserved()) continue;
    copy->unfetched = std::move(marks.unfetched);
    copy->used = marks.used;
  }
  unsure_.clear();
}

uint64_t ResidentChanges::NewStretch() {
  static std::atomic<uint64_t> count{0};
  return ++count;
}

void ResidentChanges::Clear() {
  stretch_ = NewStretch();
  unsure_.clear();
  arrays_.clear();
  fence_ = nullptr;
  reliance_ = nullptr;
}

std::vector<std::string> ResidentChanges::Undo() {
  std::vector<std::string> lost;
  for (const auto& [array, was_at_home] : arrays_) {
    const std::lock_guard lock(array->mutex);
    Residency::Copy* copy = array->copy();
    if (!was_at_home || fence_->IsObserved())
      lost.push_back(copy != nullptr ? copy->name : "a resident array");
    if (copy == nullptr) continue;
    copy->is_stale = true;
    copy->unfetched = {};
    copy->used = {};
  }
  Clear();
  return lost;
}

}  // namespace kernlift::runtime
