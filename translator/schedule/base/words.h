#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "translator/analysis/ranges.h"

/// A schedule's source holds no size. It takes sizes and strides as further int arguments, called words, so
/// that one build serves many launches.
namespace kernlift::schedule {

/// Where each number lies in `LaunchPlan::words`. Only those that a variant reads become arguments.
namespace word {

inline constexpr size_t kMaxAxes = analysis::Grid::kMaxAxes + 1;

constexpr size_t GlobalSize(size_t dimension) { return dimension; }
constexpr size_t LocalSize(size_t dimension) { return 3 + dimension; }
constexpr size_t GroupCount(size_t dimension) { return 6 + dimension; }
constexpr size_t Extent(size_t axis) { return 9 + axis; }
constexpr size_t Stride(size_t axis) { return Extent(kMaxAxes) + axis; }
/// The user's items that a work item covers, where that is left to the launch.
constexpr size_t Cover(size_t axis) { return Stride(kMaxAxes) + axis; }
/// The interior's first position along an axis, and the one after its last.
constexpr size_t InteriorBegin(size_t axis) { return Cover(2) + axis; }
constexpr size_t InteriorEnd(size_t axis) { return InteriorBegin(kMaxAxes) + axis; }
/// The last of the device's ids in its last dimension.
inline constexpr size_t kLastId = InteriorEnd(kMaxAxes);
inline constexpr size_t kTrips = kLastId + 1;
inline constexpr size_t kZero = kTrips + 1;
/// See `LaunchPlan::first_group_word`.
constexpr size_t FirstGroup(size_t dimension) { return kZero + 1 + dimension; }
/// The last buffer's is followed by the sizes of `Request::added_sizes`, and then by the words of `Affine`s.
constexpr size_t Length(size_t buffer) { return FirstGroup(3) + buffer; }

}  // namespace word

/// An integer as a linear function of the mapping's axes, the pass and a loop's counter.
struct Affine {
  /// A coefficient: 0, 1, or else the word that holds it.
  struct Factor {
    static constexpr uint32_t kZero = 0;
    static constexpr uint32_t kOne = 1;
  };

  template <typename Fields>
  void Visit(Fields& fields) {
    fields("base", base)("axes", axes)("pass", pass)("counter", counter);
  }

  uint32_t base = Factor::kZero;
  std::vector<uint32_t> axes;
  uint32_t pass = Factor::kZero;
  uint32_t counter = Factor::kZero;
};

}  // namespace kernlift::schedule
