#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {

/// A loop of the kernel function as the rewrites of a loop nest see it. Each parameter of its header is
/// either an induction, whose value follows from the number of an iteration, or state that the iterations
/// carry.
///
/// The methods that take a `Writer` edit a copy of the function that `kernel` describes, in which the loop's
/// blocks are still as they were.
class CountedLoop {
 public:
  /// Nothing unless the loop has one back edge.
  static std::optional<CountedLoop> Of(const analysis::Structure& kernel, ir::LoopId loop);
  /// For a step, which names a loop that is known to have that shape by its header.
  static CountedLoop At(const analysis::Structure& kernel, ir::BlockId header);

  ir::LoopId id() const { return id_; }
  ir::BlockId header() const { return kernel_->loops[id_].header; }
  const std::vector<ir::BlockId>& blocks() const { return kernel_->loops[id_].blocks; }
  /// The only block that leaves it other than by throwing; `kNo` if there are several.
  ir::BlockId test() const { return test_; }
  const Values& parameters() const { return kernel_->function.blocks[header()].parameters; }
  /// What the back edge passes for them.
  const Values& next() const;
  /// What a parameter is on entering the loop; `kNo` if that differs between the ways in.
  ir::ValueId InitialOf(size_t parameter) const;
  bool IsInduction(size_t parameter) const { return strides_.at(parameter).has_value(); }
  ir::ValueId StrideOf(size_t induction) const { return StrideAt(induction).amount; }
  /// The values from outside that the loop reads, in ascending order.
  Values Inputs() const;
  /// Whether the code after the loop uses a value from it, other than to throw. Only state counts if so
  /// asked.
  bool HasResults(bool only_state = false) const;
  /// Of a value for each parameter, those of the state.
  Values StateOf(const Values& arguments) const;

  /// An induction after so many iterations, given the values that stand for its first value and its stride.
  ir::ValueId Advance(Writer& code, size_t induction, ir::ValueId first, ir::ValueId stride,
                      ir::ValueId iterations) const;
  /// The header's arguments in that iteration, if the loop was entered with `first` and now has `state`.
  Values ArgumentsAt(Writer& code, const Values& first, ir::ValueId iteration, const Values& state) const;

  /// Moves to a new block, to which all ways into the loop then lead, and gives what they pass.
  Values Intercept(Writer& code) const;
  /// Writes one whole iteration, without its test and its checks, and gives the next one's arguments.
  Values WriteIteration(Writer& code, const Values& arguments) const;
  /// Enters the loop for the last time: its test leaves it at once. Needs: it has a `test`.
  void Leave(Writer& code, const Values& arguments) const;
  /// Has the loop read other values in place of its inputs.
  void ReplaceInputs(Writer& code, const std::function<ir::ValueId(ir::ValueId)>& replacement) const;
  /// The position of the test's edge that leaves the loop.
  size_t ExitEdge() const;

 private:
  struct Stride {
    ir::Op op;
    ir::ValueId amount;
  };

  CountedLoop(const analysis::Structure& kernel, ir::LoopId loop);
  const Stride& StrideAt(size_t induction) const;

  const analysis::Structure* kernel_;
  ir::LoopId id_;
  ir::BlockId test_;
  std::vector<std::optional<Stride>> strides_;
};

/// Whether a check in the loop, or behind one of its ways out that throw, may fail in this launch.
bool MayFaultIn(const LaunchAnalysis& launch, ir::LoopId loop);

/// Whether the loop only computes values in this launch: it cannot fault, writes nothing, and reads only
/// buffers that the kernel never writes.
bool OnlyComputes(const LaunchAnalysis& launch, ir::LoopId loop);

/// The loop's number of iterations, if its only way out is taken after the same number in every work item.
std::optional<int64_t> ExactTrips(const LaunchAnalysis& launch, const CountedLoop& loop);

/// The operations that a work item runs in the loop, as far as that is known.
double WorkIn(const LaunchAnalysis& launch, ir::LoopId loop);

}  // namespace kernlift::schedule
