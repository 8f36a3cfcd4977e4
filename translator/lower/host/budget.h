#pragma once

#include <cstddef>
#include <optional>

namespace kernlift::lower {

/// Counts the work of one translation, and says when there has been enough. A step is one operation or one
/// object that lowering handles, and takes a fraction of a microsecond. No clock is read, so a kernel fares
/// alike on every machine.
class Budget {
 public:
  void StartRound();
  void Spend(size_t steps) { spent_ += steps; }
  /// Notes work that is done once, such as parsing a class. It counts only after a refusal.
  void SpendOnce(size_t steps) { spent_once_ += steps; }
  /// Raises the limits for a method that has been lifted, so that they grow with the program.
  void Earn(size_t operations) { operations_ += operations; }

  size_t Total() const { return spent_ + spent_once_; }
  size_t SpentInRound() const { return spent_ - round_start_; }
  /// The limit that has been passed, if any has.
  std::optional<size_t> PassedLimit() const;

  /// Notes that a line cannot run. What follows only serves to find more such lines.
  void NoteRefusal();
  /// Whether the round has looked far enough past its first refusal.
  bool HasSearchedRound() const;
  /// Whether all rounds together have.
  bool HasSearchedEnough() const;

 private:
  size_t spent_ = 0;
  size_t spent_once_ = 0;
  size_t operations_ = 0;
  size_t round_start_ = 0;
  std::optional<size_t> first_refusal_;
  std::optional<size_t> refusal_in_round_;
};

}  // namespace kernlift::lower
