#pragma once

#include <cstdint>
#include <vector>

#include "translator/api/program.h"

namespace kernlift {

/// Notices when a program's launches change their sizes and index scalars by equal steps, as the turns of a
/// loop do, and so tells what the next ones will be. A wrong guess only costs the time to plan it.
class Progression {
 public:
  /// Takes a launch that had no plan, and gives those that are likely to follow, in order. The more of its
  /// last guesses have come true, the more it makes.
  std::vector<LaunchFacts> Foresee(const Program& program, const LaunchFacts& facts);

 private:
  /// How many steps make this change; 0 if that is no whole number, or more than have been foreseen.
  size_t CountSteps(const std::vector<uint64_t>& change) const;

  // The arithmetic on these wraps around.
  std::vector<uint64_t> last_;
  std::vector<uint64_t> step_;
  size_t foreseen_ = 0;
  size_t rests_ = 0;  ///< For so many launches it guesses nothing.
};

}  // namespace kernlift
