#pragma once

#include <cstdint>
#include <vector>

#include "translator/api/program.h"

namespace kernlift {

/// Notices how a program's launches change their sizes and index scalars, and so guesses the next ones. Each
/// number may change by equal steps, as a loop's counter does, with a jump at equal intervals, as a count of
/// blocks or the counter of an inner loop does.
class Progression {
 public:
  /// Takes the next launch. If that is not the one that it would have guessed, it drops its guesses.
  bool Observe(const Program& program, const LaunchFacts& facts);

  /// The next so many launches after those that it has given already, or fewer if no launch could have their
  /// sizes. All else is as in `latest`, which it has just observed.
  std::vector<LaunchFacts> Foresee(const Program& program, const LaunchFacts& latest, size_t count);
  /// Has `Foresee` start again after the latest launch.
  void DropGuesses() { ahead_ = 0; }

  /// How many of the launches that it has given are still to come.
  size_t ahead() const { return ahead_; }

 private:
  /// The values of one number. The arithmetic wraps around.
  class Series {
   public:
    uint64_t Guess() const { return value_ + (run_ == period_ ? jump_ : step_); }
    void Append(uint64_t value);

   private:
    static constexpr size_t kNever = SIZE_MAX;

    uint64_t value_ = 0;
    uint64_t step_ = 0;
    uint64_t jump_ = 0;
    size_t run_ = 0;          ///< The steps since the last jump.
    size_t period_ = kNever;  ///< The steps between the last two.
  };

  std::vector<Series> observed_;
  std::vector<Series> foreseen_;  ///< The same, `ahead_` launches later.
  size_t ahead_ = 0;
};

}  // namespace kernlift
