#pragma once

namespace kernlift {

/// The switches. Turning an optimisation off changes no result.
struct Options {
  bool fast_math = false;
  bool prove_checks = true;
  bool permute = true;
  bool block = true;
  bool vectorize = true;
  /// The user has named the device, so a launch runs there even if it may meet a flaw of its driver.
  bool accepts_flaws = false;

  /// The same arithmetic with every optimisation off.
  Options Plain() const { return {fast_math, false, false, false, false, accepts_flaws}; }
  /// The same without the optimisations that may add loops to a work item.
  Options WithoutAddedLoops() const { return {fast_math, prove_checks, false, false, false, accepts_flaws}; }
  bool operator==(const Options&) const = default;
};

}  // namespace kernlift
