#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "translator/api/fault.h"
#include "translator/api/host.h"
#include "translator/api/launch.h"
#include "translator/api/shape.h"
#include "translator/support/diagnostic.h"

namespace kernlift {

namespace ir {
struct Module;
}
namespace schedule {
struct Subject;
}

struct ScalarArgument {
  std::string name;  ///< As the user would write it: `n`, `scene.width`, `a.length`.
  Primitive type = Primitive::kInt;
  ScalarSource source;
};

struct BufferArgument {
  std::string name;
  Primitive element = Primitive::kInt;
  BufferSource source;
  bool may_write = false;  ///< In any launch; `LaunchPlan::buffers` is more exact.
  /// Its elements are volatile, so whoever sees a new value there must see the stores that came before it.
  bool is_volatile = false;
};

/// What the runtime must read from a kernel object to launch it.
struct Binding {
  Shape shape;
  std::vector<ScalarArgument> scalars;
  std::vector<BufferArgument> buffers;
  /// The kernel class asks for relaxed arithmetic, whatever the options say.
  bool fast_math = false;
  bool has_sizes = false;  ///< Some scalars stand for size elements.
  /// A work item may stop with a fault that `Fault::IsStop`, after which the launch must leave no trace.
  bool may_restart = false;
  /// For each fault site at which a work item runs out of steps, why the kernel must then run in Java.
  std::map<int32_t, Diagnostic> waits;
  /// Mistakes in the kernel that do not keep it from running. They apply to launches of several work items.
  Diagnostics warnings;
};

/// One kernel class translated for one shape. It is independent of devices and safe to share between threads.
class Program {
 public:
  /// `module` is in `Form::kScalar`; its scalars, and its global memories in order, are those of `binding`.
  Program(Binding binding, ir::Module module);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Binding& binding() const;
  const schedule::Subject& subject() const;

  /// A launch that knows these beforehand can get a plan as good as if they were fields.
  const std::vector<SizeElement>& size_elements() const;
  /// The program for such a launch. It takes them as further scalars: 0 for one outside its buffer.
  std::shared_ptr<const Program> WithSizesAsScalars() const;

  /// The facts without those that no plan depends on, such as a time step or a seed.
  LaunchFacts Relevant(LaunchFacts facts) const;
  /// Whether `Relevant` gives the same for both.
  bool ArePlannedAlike(const LaunchFacts& one, const LaunchFacts& other) const;

  /// Proves what it can of this launch and chooses a variant, or says what the device lacks. The number of
  /// different keys that it gives is bounded. Equal arguments give a plan that may be used again.
  Result<LaunchPlan> Plan(const LaunchFacts& facts, const DeviceLimits& device, const Options& options) const;

  /// Says that the best plan of a shortfall has been built. Later plans use it.
  void Adopt(const LaunchPlan& best) const;

  /// The OpenCL C of a plan that this program gave for the same device and options.
  Result<Source> Generate(const LaunchPlan& plan, const DeviceLimits& device, const Options& options) const;

  /// The source annotated with Java lines, the copies, the remaining checks, and each optimisation with its
  /// reason.
  Result<std::string> Explain(const LaunchFacts& facts, const DeviceLimits& device,
                              const Options& options) const;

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
