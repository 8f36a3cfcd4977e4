#pragma once

#include <vector>

#include "translator/analysis/ranges.h"
#include "translator/schedule/base/groups.h"
#include "translator/schedule/base/mapping.h"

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

  std::vector<MappedAxis> MappedAxes() const;
  /// The extents along the device's three dimensions.
  Sizes Range() const;
  /// Whether neighbours run along another axis than in the kernel as written.
  bool IsInterchanged(const analysis::Grid& grid) const;
  /// Sets each axis's `word::Extent` and `word::Stride`.
  void WriteWords(std::vector<int32_t>& words) const;
  /// Whether each entry is an axis of the grid, as a box needs.
  bool HasGridAxes() const;
  /// As the user would write it, such as `getGlobalId(0) % 3`.
  std::string NameOfAxis(size_t position, const analysis::Grid& grid) const;
  void WriteInterior(const analysis::Box& box, std::vector<int32_t>& words) const;

  std::vector<Entry> entries;
};

/// The grid's axes of work items, from the lowest digit of dimension 0 on.
std::vector<analysis::VariableId> InUserOrder(const analysis::Grid& grid);

/// The iterations of a loop in an average work item, at least 1; a guess if they rest on data.
double TypicalTrips(const analysis::Counter& counter, const analysis::Grid& grid);

/// How often a work item runs a block of the kernel function, as far as that is known.
double Frequency(ir::BlockId block, const analysis::Survey& survey, const analysis::Ranges& ranges);

/// The operations that a work item runs, as far as that is known.
double Work(const analysis::Survey& survey, const analysis::Ranges& ranges);

/// Whether the axis is the lowest digit of dimension 0, as in `id % 3`, and is shorter than `wanted`. A row
/// of the whole dimension then runs on into the next digit.
bool RunsOn(const analysis::Axis& axis, int64_t wanted);

/// The grid's axes of work items, starting with the one along which neighbours touch the closest elements.
/// The user's order stands unless another is clearly better. The loads of the loop `staged` do not count.
std::vector<analysis::VariableId> ByLocality(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                             const Target& target, ir::LoopId staged = kNo<ir::LoopId>);

/// The stride of an access that runs along the layout's second axis, and takes long strides along its first;
/// or 0 if there is none.
int64_t TransposedStride(const Layout& layout, const analysis::Ranges& ranges, const Target& target);

/// The kernel's divisions and remainders whose value is just one of the layout's axes. A quotient may have a
/// number added, as in a body; that goes to `words`.
std::vector<AxisValue> FindAxisValues(const Layout& layout, const analysis::Survey& survey,
                                      const analysis::Ranges& ranges, std::vector<int32_t>& words);

}  // namespace kernlift::schedule
