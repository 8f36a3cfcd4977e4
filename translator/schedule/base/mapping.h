#pragma once

#include <optional>
#include <vector>

#include "translator/ir/ir.h"
#include "translator/schedule/base/words.h"

/// How the device's work items stand for the user's items. An axis is a dimension of the user's range, or a
/// digit of one where the kernel takes its id apart, as in `id / n` and `id % n`.
namespace kernlift::schedule {

struct MappedAxis {
  template <typename Fields>
  void Visit(Fields& fields) {
    fields("dimension", dimension)("lowest", is_lowest);
  }

  int dimension = 0;
  bool is_lowest = true;  ///< Its stride is 1.
};

/// A value of the kernel that is known to equal an axis, plus a number that is fixed for the launch.
struct AxisValue {
  template <typename Fields>
  void Visit(Fields& fields) {
    fields("value", value)("axis", axis)("offset", offset);
  }

  ir::ValueId value{};
  size_t axis = 0;
  uint32_t offset = Affine::Factor::kZero;
};

/// Only one item in each period along the first axis has a work item.
struct Sieve {
  template <typename Fields>
  void Visit(Fields& fields) {
    fields("period", period)("phase", phase);
  }

  int32_t period = 0;  ///< With zero, it is `word::Cover(0)`.
  Affine phase;        ///< Its remainder by the period tells which item that is. It is never negative.
};

/// Device dimension 0 runs along the first axis, 1 along the second, and 2 along all the others.
struct Mapping {
  std::vector<MappedAxis> axes;
  std::vector<AxisValue> axis_values;
  /// The device's range may be larger than the user's.
  bool is_padded = false;
  /// A group is `word::Cover(0)` wide, and asks first whether it is clear of the padding. A CPU's driver then
  /// makes a loop without a guard for such groups, which it can vectorise.
  bool tests_groups = false;
  /// Odd passes run backwards along the device's last dimension.
  bool alternates = false;
  std::optional<Sieve> sieve;
};

/// The user's items that one work item runs in step, in the lanes of vectors.
struct Coarsening {
  template <typename Fields>
  void Visit(Fields& fields) {
    fields("lanes", lanes)("axis", axis)("stride", stride)("border", covers_border)("overlaps", overlaps);
  }

  uint32_t lanes = 1;
  size_t axis = 0;
  /// How far apart they are: 1, or the width of a group.
  uint32_t stride = 1;
  /// Whether those outside the interior run in lanes too.
  bool covers_border = false;
  /// The items at the end of a row fill no vector, so one that ends with the row runs some others again.
  bool overlaps = false;
};

}  // namespace kernlift::schedule
