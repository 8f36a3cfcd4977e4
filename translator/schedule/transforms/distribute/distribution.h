#pragma once

#include <optional>
#include <vector>

#include "translator/schedule/framework/fields.h"
#include "translator/schedule/nest/counted_loop.h"

namespace kernlift::schedule {

/// One loop that moves to a kernel of its own, the producer. That has a work item for each time that the loop
/// runs, and stores the state that it ends with. What is left of the kernel, the consumer, loads that state.
///
/// A run of the loop is told from the others by its *digits*: the item's ids and the iterations of the loops
/// around it; or else by a *key*, which is one int that all of its inputs follow from. Both kernels get these
/// sizes: each digit's extent, then the group's three sizes; or the key's extent and lowest value.
struct Distribution {
  /// One of the item's dimensions, or a loop.
  struct Digit {
    int dimension = 0;
    ir::LoopId loop = kNo<ir::LoopId>;
  };

  void VisitChoices(Fields& fields) {
    fields("loop", header)("dimensions", dimensions)("loops-first", puts_loops_first)("key", key);
  }

  /// From the one that runs fastest in the producer's range and in its outputs. There are none with a key.
  std::vector<Digit> DigitsIn(const analysis::Structure& kernel) const;
  /// The positions of the header's parameters that the code after the loop needs. Each gets an output.
  std::vector<size_t> ResultsIn(const analysis::Structure& kernel) const;

  /// Nothing if the loop's inputs do not follow from its digits or key. The producer has no checks, and may
  /// run the loop where the kernel would not have, so an analysis must show that it is safe.
  std::optional<ir::Module> Producer(const analysis::Survey& survey) const;
  ir::Module Consumer(const analysis::Survey& survey) const;

  ir::BlockId header{};
  int dimensions = 0;
  bool puts_loops_first = false;
  std::optional<ir::ValueId> key;
};

}  // namespace kernlift::schedule
