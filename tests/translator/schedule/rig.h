#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "translator/api/program.h"
#include "translator/ir/ir.h"

namespace kernlift::testing {

/// The contents of some arrays of ints or narrower integers.
using Ints = std::map<ir::MemoryId, std::vector<int32_t>>;

struct Effects {
  std::vector<std::vector<uint8_t>> buffers;  ///< Those that the kernel may write; the others are empty.
  std::string fault;                          ///< As `line 7 of item 1, 2, 0`; empty if there was none.
};

/// One launch's buffers on an OpenCL device: the first GPU, or else the first device. They start with the
/// same arbitrary numbers each time, but for those in `ints`. Throws whatever goes wrong.
class Rig {
 public:
  /// Gives the source of a plan, or of a producer's.
  using Sources = std::function<Source(const LaunchPlan&)>;

  /// It points to the program and the facts.
  Rig(const Program& program, const LaunchFacts& facts, const Ints& ints = {});
  ~Rig();

  /// What a schedule depends on, of the device that rigs use.
  static Target Limits();
  /// Builds the source, which is then kept for all rigs.
  static void Build(const Source& source);

  /// Runs all passes, and gives the microseconds of an average one.
  double Launch(const LaunchPlan& plan, const Sources& source_of);
  Effects Read() const;
  /// Gives the buffers that the kernel may write their first contents again.
  void Reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernlift::testing
