#pragma once

#include <list>
#include <unordered_map>

#include "native/runtime/batch/held_array.h"

namespace kernlift::runtime {

/// The arrays that one batch keeps on the device, by identity. No two of them share a row.
class HeldArrays {
 public:
  /// The one that is exactly this array or table, or null.
  HeldArray* Find(const HostBuffer& array);
  /// One that is this array or table or shares a row with it, or null.
  HeldArray* FindOverlapping(const HostBuffer& array);
  /// Needs: none overlaps it. Throws `cl::Error`.
  HeldArray& Add(const HostBuffer& array, const std::string& name, DeviceContext& context,
                 const Queue& queue);
  /// Forgets a single array, with any results. Does nothing for one that is not held by itself.
  void Drop(const HostBuffer& array);

  uint64_t bytes() const { return bytes_; }
  size_t tables() const { return tables_.size(); }

  template <typename Use>
  void ForEach(const Use& use) {
    for (auto& [hash, held] : singles_) use(held);
    for (HeldArray& held : tables_) use(held);
  }

 private:
  using Singles = std::unordered_multimap<int32_t, HeldArray>;

  Singles::iterator FindSingle(const HostBuffer& array);

  Singles singles_;
  std::list<HeldArray> tables_;
  uint64_t bytes_ = 0;
};

}  // namespace kernlift::runtime
