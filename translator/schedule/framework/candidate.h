#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "translator/schedule/cost/estimate.h"
#include "translator/schedule/cost/loop_nest.h"
#include "translator/schedule/framework/schedule.h"

namespace kernlift::schedule {

/// One way to run a launch: a schedule so far, with the loop nest that it leaves. Transformations extend
/// candidates, and the cheapest is taken.
struct Candidate : LoopNest {
  /// The kernel as it was written, with one work item for each item.
  explicit Candidate(std::shared_ptr<const LaunchAnalysis> analysed);

  template <typename Data>
  std::shared_ptr<const Step> Add(Data data) {
    auto step = std::make_shared<const StepOf<Data>>(std::move(data));
    is_specialised |= Data::kLevel == Level::kItem;
    schedule.Add(step);
    return step;
  }
  /// Adds a step that gives one loop this form and label, in place of any earlier step for that loop.
  template <typename Data>
  void AddForLoop(ir::LoopId loop, std::string label, LoopForm form, Data data) {
    if (loop_steps_.contains(loop)) schedule.Remove(*loop_steps_.at(loop));
    loop_steps_[loop] = Add(std::move(data));
    loops[loop] = std::move(form);
    std::erase_if(labels_, [&](const auto& earlier) { return earlier.second == loop; });
    Label(std::move(label), loop);
  }
  /// Adds a step that has rewritten the loop nest, and so comes before all that it and its producers have.
  void Prepend(const std::shared_ptr<const Step>& step);
  /// Names something that sets it apart from other candidates, and makes it a tuned one.
  void Label(std::string label, ir::LoopId loop = kNo<ir::LoopId>);
  /// Gives each item of this layout a work item, in groups that suit it.
  void Rearrange(Layout order);
  /// Gives a work item to only one in every so many items along the first axis.
  void Thin(int32_t every);
  /// Keeps later transformations from extending it.
  void Close();

  /// As "interchanged, unrolled". It differs for any two candidates of one loop nest.
  std::string Name() const;
  /// Adds its labels, and those of its producers.
  void CollectLabels(std::set<std::string>& labels) const;
  /// The device's range, padded to whole groups.
  Sizes Global() const;
  /// The axis along which neighbouring work items run; `kNo` if there is only one item.
  analysis::VariableId InnermostAxis() const;

  Schedule schedule;
  std::vector<int32_t> words;
  /// The memories in which it may store what it found, in elements that no item stores.
  std::vector<ir::MemoryId> rewritten;
  /// Whether its range may be padded, where that does not follow from the sizes.
  std::optional<bool> is_padded;
  /// The sizes that it is tied to; empty if it holds for any.
  std::string fixed_sizes;
  /// No index is computed early, or for an item that does not exist.
  bool runs_as_written = true;
  int32_t period = 1;  ///< See `Thin`.
  bool is_tuned = false;
  bool shares_terms = false;  ///< It is a cooperative reduction.

  /// Whether later transformations may change the item as a whole, and the loops that they may change.
  bool is_open = false;
  std::set<ir::LoopId> open_loops;
  /// If set, what a step demands of the finished candidate in order to be worth its code.
  std::function<bool(const Candidate&)> condition;

  /// What it asks of the device, where a transformation knows better than the model of single items.
  std::optional<Load> load;
  Estimate estimate;  ///< With its producers' times.
  /// What it is compared by: about its estimate, with an allowance for what the model does not know.
  double bid = 0;
  double allowance = 1;

  /// The candidates of the kernels that run before it. See `Producer`.
  std::vector<Candidate> producers;
  std::vector<uint64_t> output_bytes;  ///< If it is a producer itself.
  /// What `explain` says of each step that has rewritten its loop nest, by the step's name.
  std::vector<std::pair<std::string_view, std::string>> rewrites;
  /// If it was found by a search of its own, that one's `Search::reasons`.
  std::shared_ptr<const std::vector<std::string>> reasons;

 private:
  std::vector<std::pair<std::string, ir::LoopId>> labels_;
  std::map<ir::LoopId, std::shared_ptr<const Step>> loop_steps_;
};

}  // namespace kernlift::schedule
