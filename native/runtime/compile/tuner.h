#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "native/runtime/compile/race.h"
#include "native/runtime/compile/variant.h"

namespace kernlift::runtime {

/// Autotuning. The cost model may be wrong about a device. So once the launches of one plan have taken long,
/// a few rival plans are built in the background, and the next ordinary launches take turns with them and are
/// timed. The fastest serves from then on, and the cache remembers it for later processes. All give the same
/// bits. Safe to share between threads.
class Tuner : public std::enable_shared_from_this<Tuner> {
 public:
  /// Gives the rivals, with variants that need not be built yet.
  using FindRivals = std::function<std::vector<Prepared>()>;

  /// Whether the plan's launches can be tuned, and are long enough to be timed.
  static bool Suits(const Prepared& prepared, const Options& effective);

  Tuner(std::shared_ptr<const Program> program, std::shared_ptr<const Prepared> incumbent, Options options,
        BinaryCache cache);

  /// What the next launch is to run. Needs: the thread's own stack.
  std::shared_ptr<const Prepared> Next(int32_t passes, const FindRivals& find_rivals);
  /// Whether launches may get this variant from it.
  bool Uses(const Variant& variant);

 private:
  enum class Phase : uint8_t { kCounting, kBuilding, kRacing, kSettled };

  std::string SizeClass() const;
  std::string CacheKey() const;
  std::optional<std::string> RecallWinner() const;
  void RememberWinner(const std::string& winner) const;
  void Build(std::vector<Prepared> rivals, bool has_won);
  void Enter(std::vector<Prepared> rivals, bool has_won);
  std::shared_ptr<const Prepared> NextInRace();

  const std::shared_ptr<const Program> program_;
  const Options options_;
  const BinaryCache cache_;
  std::mutex mutex_;
  Phase phase_ = Phase::kCounting;
  std::shared_ptr<const Prepared> best_;
  int64_t launches_ = 0;
  Seconds spent_{};
  std::vector<Prepared> entrants_;
  Race race_{0};
};

}  // namespace kernlift::runtime
