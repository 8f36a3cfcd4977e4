#include "native/runtime/batch/resident_changes.h"

namespace kernlift::runtime {

void ResidentChanges::Note(const std::shared_ptr<ResidentArray>& array, const Queue& queue) {
  if (!fence_) fence_ = std::make_shared<Fence>(queue.handle());
  arrays_.try_emplace(array, array->copy()->unfetched.empty());
  array->copy()->fence = fence_;
}

void ResidentChanges::Clear() {
  arrays_.clear();
  fence_ = nullptr;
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
