#pragma once

#include <map>
#include <memory>
#include <set>

#include "translator/analysis/interior.h"
#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/base/layout.h"

namespace kernlift::schedule {

/// What a transformation has made of one of the kernel's loops, as far as its cost goes.
struct LoopForm {
  /// If it is written out in full: its iterations, and the only block that leaves it.
  uint32_t unrolled_trips = 0;
  ir::BlockId test{};
  /// The iterations whose loads are in flight together; 0 leaves that to the driver.
  double iterations_ahead = 0;
  bool is_speculative = false;  ///< Those loads start before the checks that guard them are decided.
  bool orders_stores = false;   ///< The driver cannot mix the loads and stores of different iterations.
  /// These accesses are made for so many iterations at once, as vectors.
  std::set<const ir::Instruction*> vector_accesses;
  uint32_t vector_iterations = 0;
};

/// A launch seen as a nest of loops: the axes of the range, then the kernel's own. Each transformation says
/// here what it has done to the nest, and the cost model prices the result.
struct LoopNest {
  /// Of the items that run the transformed code.
  const analysis::Ranges& ranges() const { return interior ? interior->ranges : launch->ranges; }
  /// Of a loop that no transformation has touched too.
  const LoopForm& FormOf(ir::LoopId loop) const;
  bool Unrolls(ir::LoopId loop) const { return FormOf(loop).unrolled_trips > 0; }

  std::shared_ptr<const LaunchAnalysis> launch;
  Layout layout;
  /// The layout was chosen for speed. Otherwise it is the user's dimensions, whole and in order.
  bool is_rearranged = false;
  Sizes range{1, 1, 1};  ///< The device's, before it is padded to whole groups.
  Sizes group{1, 1, 1};
  /// If the borders are peeled off, the rest.
  std::shared_ptr<const analysis::Interior> interior;
  Coarsening coarsening;
  double kept_words = 0;  ///< What each lane holds in registers over a loop.
  std::map<ir::LoopId, LoopForm> loops;
  bool is_specialised = false;  ///< The item's code differs from the kernel's.
};

inline const LoopForm& LoopNest::FormOf(ir::LoopId loop) const {
  static const LoopForm kAsWritten;
  const auto found = loops.find(loop);
  return found == loops.end() ? kAsWritten : found->second;
}

}  // namespace kernlift::schedule
