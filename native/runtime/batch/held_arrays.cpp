#include "native/runtime/batch/held_arrays.h"

#include <algorithm>

namespace kernlift::runtime {

HeldArrays::Singles::iterator HeldArrays::FindSingle(const HostBuffer& array) {
  if (singles_.empty()) return singles_.end();
  const int32_t hash = array.IdentityHash();
  for (auto each = singles_.lower_bound(hash); each != singles_.end() && each->first == hash; ++each) {
    if (array.Is(each->second.host())) return each;
  }
  return singles_.end();
}

HeldArray* HeldArrays::Find(const HostBuffer& array) {
  if (array.IsOneArray()) {
    const auto found = FindSingle(array);
    return found == singles_.end() ? nullptr : &found->second;
  }
  const auto found =
      std::ranges::find_if(tables_, [&](const HeldArray& each) { return array.Is(each.host()); });
  return found == tables_.end() ? nullptr : &*found;
}

HeldArray* HeldArrays::FindOverlapping(const HostBuffer& array) {
  HeldArray* found = Find(array);
  const auto consider = [&](HeldArray& held) {
    if (found == nullptr && array.Includes(held.host())) found = &held;
  };
  array.IsOneArray() ? void(std::ranges::for_each(tables_, consider)) : ForEach(consider);
  return found;
}

HeldArray& HeldArrays::Add(const HostBuffer& array, const std::string& name, DeviceContext& context,
                           const Queue& queue) {
  HeldArray held(array, name, context, queue);
  bytes_ += held.device()->bytes;
  natives_ += array.IsNative() ? 1 : 0;
  return array.IsOneArray() ? singles_.emplace(array.IdentityHash(), std::move(held))->second
                            : tables_.emplace_back(std::move(held));
}

void HeldArrays::Drop(const HostBuffer& array) {
  const auto found = FindSingle(array);
  if (found == singles_.end()) return;
  bytes_ -= found->second.device()->bytes;
  singles_.erase(found);
}

}  // namespace kernlift::runtime
