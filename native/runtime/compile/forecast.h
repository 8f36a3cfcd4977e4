#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "native/runtime/compile/known_plan.h"
#include "translator/api/progression.h"

namespace kernlift::runtime {

/// Has other threads plan a program's next launches, while their sizes follow a `Progression`. A launch gets
/// the very plan that it would have made itself, so the clock has no say in what runs. Safe to share between
/// threads.
class Forecast {
 public:
  /// Plans a launch as `Program::PlanLikeEarlier` does, or gives null. Other threads call it, until the
  /// forecast is destroyed.
  using Planner =
      std::function<std::shared_ptr<const KnownPlan>(const driver::Device&, LaunchFacts, const Options&)>;

  Forecast(const Program& program, Planner planner) : program_(program), planner_(std::move(planner)) {}

  /// Takes each launch that has no plan yet. Gives its plan if that is ready, and otherwise null.
  std::shared_ptr<const KnownPlan> Next(const driver::Device& device, const LaunchFacts& facts,
                                        const Options& options);
  /// Leaves an old plan for the next thread to free, if one is to come. That takes a fifth of planning.
  void Discard(std::shared_ptr<const KnownPlan> plan);

 private:
  using Plans = std::vector<std::shared_ptr<const KnownPlan>>;

  /// Launches that one thread plans, in order.
  class Stretch {
   public:
    Stretch(const Planner& planner, const driver::Device& device, std::vector<LaunchFacts> launches,
            const Options& options, Plans discarded);
    ~Stretch();
    Stretch(const Stretch&) = delete;
    Stretch& operator=(const Stretch&) = delete;

    /// Null if the thread has not come that far.
    std::shared_ptr<const KnownPlan> TakeNext();
    bool IsUsedUp() const { return taken_ == plans_.size(); }

   private:
    Plans plans_;
    std::atomic<size_t> planned_ = 0;  ///< The thread does not touch so many of them again.
    std::atomic<size_t> taken_ = 0;
    std::future<void> thread_;
  };

  /// Starting a thread takes as long as several plans, so a short progression is not worth one.
  static constexpr size_t kLeastPatience = 16;

  std::shared_ptr<const KnownPlan> TakeNext();
  void Extend(const driver::Device& device, const LaunchFacts& latest, const Options& options);
  void Restart();

  const Program& program_;
  const Planner planner_;
  std::mutex mutex_;
  Progression progression_;
  size_t streak_ = 0;    ///< The launches since the last `Restart`.
  size_t revision_ = 0;  ///< The program's, at that time.
  /// The streak from which it plans ahead. It grows while streaks end soon after that.
  size_t patience_ = kLeastPatience;
  Plans discarded_;
  std::deque<Stretch> stretches_;
};

}  // namespace kernlift::runtime
