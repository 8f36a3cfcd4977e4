#pragma once

#include <vector>

#include "translator/analysis/ranges.h"
#include "translator/schedule/groups.h"
#include "translator/schedule/variant.h"

namespace kernlift::schedule {

/// A mapping with the numbers of one launch.
struct Layout {
  struct Entry {
    analysis::Axis axis;
    /// `kNo` for a whole dimension, or for a filler of extent 1.
    analysis::VariableId variable = kNo<analysis::VariableId>;
  };

  /// The user's dimensions, whole and in order.
  static Layout OfDimensions(const LaunchFacts& facts);
  /// The given axes of the grid, then its others. `kNo` stands for a filler.
  static Layout OfAxes(std::vector<analysis::VariableId> first, const analysis::Grid& grid);

  Mapping ToMapping(bool is_padded) const;
  /// The extents along the device's three dimensions.
  Sizes Range() const;
  void WriteWords(std::vector<int32_t>& words) const;

  std::vector<Entry> entries;
};

/// The grid's axes of work items, from the lowest digit of dimension 0 on.
std::vector<analysis::VariableId> InUserOrder(const analysis::Grid& grid);

/// How often a work item runs a block of the kernel function, as far as that is known.
double Frequency(ir::BlockId block, const analysis::Survey& survey, const analysis::Ranges& ranges);

/// The grid's axes of work items, starting with the one along which neighbours touch the closest elements.
/// The user's order stands unless another is clearly better. The loads of the loop `staged` do not count.
std::vector<analysis::VariableId> ByLocality(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                             ir::LoopId staged = kNo<ir::LoopId>);

/// The kernel's divisions and remainders whose value is just one of the layout's axes.
std::vector<AxisValue> FindAxisValues(const Layout& layout, const analysis::Survey& survey,
                                      const analysis::Ranges& ranges);

}  // namespace kernlift::schedule
