#pragma once

#include <list>
#include <map>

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
  /// How many matrices there are, or else how many stretches of native memory.
  size_t CountTables(bool native) const { return native ? natives_ : tables_.size() - natives_; }

  template <typename Use>
  void ForEach(const Use& use) {
    for (auto& [hash, held] : singles_) use(held);
    for (HeldArray& held : tables_) use(held);
  }

 private:
  using Singles = std::multimap<int32_t, HeldArray>;

  Singles::iterator FindSingle(const HostBuffer& array);

  Singles singles_;
  std::list<HeldArray> tables_;  ///< And all else that is not one array.
  size_t natives_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace kernlift::runtime
