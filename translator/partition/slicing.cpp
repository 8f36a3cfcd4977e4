#include "translator/partition/slicing.h"

namespace kernlift {

LaunchFacts Slicing::FactsOf(const RangeSlice& slice, LaunchFacts whole) const {
  whole.global.at(dimension) = slice.extent;
  whole.local = local;
  whole.local_is_derived = local_is_derived;
  whole.scalars.insert(whole.scalars.end(), slice.scalars.begin(), slice.scalars.end());
  for (size_t i = 0; i < slice.windows.size(); ++i) whole.buffer_lengths.at(i) = LengthOf(slice.windows[i]);
  return whole;
}

}  // namespace kernlift
