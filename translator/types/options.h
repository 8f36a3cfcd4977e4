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

  /// Sums of floats may be taken in any order. It implies `fast_math`.
  bool reorder = false;
  /// The runtime may time a few schedules of a kernel that has run for so long. It never does if this is 0.
  int tune_after_milliseconds = 0;

  /// The same arithmetic with every optimisation off.
  Options Plain() const {
    Options plain = WithoutAddedLoops();
    plain.prove_checks = false;
    return plain;
  }
  /// The same without the optimisations that may add loops to a work item.
  Options WithoutAddedLoops() const {
    Options simpler = *this;
    simpler.permute = simpler.block = simpler.vectorize = false;
    return simpler;
  }
  bool operator==(const Options&) const = default;
};

}  // namespace kernlift
