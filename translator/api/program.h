#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "translator/support/diagnostic.h"
#include "translator/types/binding.h"
#include "translator/types/fault.h"
#include "translator/types/host.h"
#include "translator/types/launch.h"

namespace kernlift {

namespace ir {
struct Module;
}
namespace analysis {
struct Survey;
}

/// One kernel class translated for one shape. It is independent of devices and safe to share between threads.
class Program {
 public:
  /// `module` is in `Form::kScalar`; its scalars, and its global memories in order, are those of `binding`.
  Program(Binding binding, ir::Module module);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Binding& binding() const;
  /// Its module, with what is known of that before any launch.
  const std::shared_ptr<const analysis::Survey>& survey() const;

  /// A launch that knows these beforehand can get a plan as good as if they were fields.
  const std::vector<SizeElement>& size_elements() const;
  /// The program for such a launch. It takes them as further scalars: 0 for one outside its buffer.
  std::shared_ptr<const Program> WithSizesAsScalars() const;

  /// A launch that knows the ranges of their elements may need fewer checks. A large kernel has none.
  const std::vector<IndexArray>& index_arrays() const;

  /// Whether the two differ only in what no plan depends on, such as a time step or a seed.
  bool ArePlannedAlike(const LaunchFacts& one, const LaunchFacts& other) const;
  /// The same for any two that are.
  size_t HashForPlanning(const LaunchFacts& facts) const;

  /// Whether no work item would use an element that another one writes. It may fault.
  bool HasIndependentItems(const LaunchFacts& facts) const;

  /// The options with what the kernel's own annotation allows.
  Options Effective(Options options) const;

  /// Proves what it can of this launch and chooses a variant, or says what the device lacks. The number of
  /// different schedules that it gives is bounded. Equal arguments give a plan that may be used again.
  Result<LaunchPlan> Plan(const LaunchFacts& facts, const Target& device, const Options& options) const;

  /// A full search of such a kernel has been seen to take about a third of this.
  static constexpr size_t kStackToPlanLikeEarlier = size_t{500} << 10;
  /// What `Plan` would give, if that takes no full search and no new variant. It has no bearing on later
  /// plans, and is only for kernels that are small enough to need no large stack.
  std::optional<LaunchPlan> PlanLikeEarlier(const LaunchFacts& facts, const Target& device,
                                            const Options& options) const;
  /// It changes whenever that might come to give another plan.
  size_t revision() const;

  /// The best plan for a launch that may never be made. It has no bearing on later plans.
  Result<LaunchPlan> Preview(const LaunchFacts& facts, const Target& device, const Options& options) const;

  /// A few other plans for the same launch that may turn out faster than this one on the real device.
  std::vector<LaunchPlan> RivalsOf(const LaunchPlan& plan, const LaunchFacts& facts, const Target& device,
                                   const Options& options) const;
  /// Says that the best plan of a shortfall has been built. Later plans use it.
  void Adopt(const LaunchPlan& best) const;

  /// The OpenCL C of a plan that this program gave for the same device and options.
  Result<Source> Generate(const LaunchPlan& plan, const Target& device, const Options& options) const;

  /// The source annotated with Java lines, the copies, the remaining checks, and each optimisation with its
  /// reason. `remark` may add to what is said of each buffer.
  Result<std::string> Explain(
      const LaunchFacts& facts, const Target& device, const Options& options,
      const std::function<std::string(size_t buffer, std::span<const BufferUse>)>& remark = {}) const;

  /// Reads a record that an item has claimed.
  Fault Describe(const FaultRecord& record) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The program of a module that takes ints after the scalars of `binding`. They have no source: whoever
/// launches it supplies them.
std::shared_ptr<const Program> WithMoreScalars(Binding binding, ir::Module module);

/// Translates `run()` of the host's kernel object, or gives every reason why it cannot run on a device.
Result<std::shared_ptr<const Program>> Translate(Host& host);

}  // namespace kernlift
