#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "native/runtime/binary_cache.h"
#include "native/runtime/build.h"
#include "native/runtime/outcome.h"
#include "native/runtime/pacer.h"
#include "translator/api/program.h"

namespace kernlift::runtime {

/// One variant of a program, built for one device.
struct Variant {
  std::shared_ptr<DeviceContext> context;
  /// It passes to the build that replaces this one after a reset.
  std::shared_ptr<Speed> speed = std::make_shared<Speed>();
  /// Guards the build, and afterwards `launched` and the kernel's arguments.
  std::mutex mutex;
  Source source;
  std::optional<BuiltKernel> kernel;
  /// What each of its arguments is set to: a scalar's bits, or a buffer's number.
  std::vector<std::optional<uint64_t>> arguments;
  Diagnostics failure;  ///< Why it will never be used.
  /// The global and group sizes that it has run with. A driver may compile again for each new pair.
  std::set<std::pair<std::array<size_t, 3>, std::array<size_t, 3>>> launched;
};

/// A plan whose variant is built and allows its groups.
struct Prepared {
  /// Whether the variant has run at the plan's sizes, so that the driver has nothing left to compile.
  bool HasRun() const;
  void NoteRun() const;
  bool IsRetired() const { return variant->context->IsRetired(); }

  LaunchPlan plan;
  std::shared_ptr<Variant> variant;
  /// Spares most launches the look into the variant's sizes.
  std::shared_ptr<std::atomic<bool>> is_known_to_have_run = std::make_shared<std::atomic<bool>>();
};

/// The remark for a launch that went on with the plain variant after the tuned one failed for this reason.
Diagnostic DescribeDemotion(Diagnostic reason);

/// The builds and recent plans of one program, for all devices. Safe to share between threads.
class Variants {
 public:
  Variants(std::shared_ptr<const Program> program, BinaryCache cache)
      : program_(std::move(program)), cache_(std::move(cache)) {}

  const Program& program() const { return *program_; }

  /// Plans the launch and builds its variant, each unless that has been done. A tuned variant that does not
  /// build gives way to the plain one. Adds times, and for a new build its source and remarks, to `outcome`.
  Result<std::shared_ptr<const Prepared>> Prepare(const driver::Device& device, const LaunchFacts& facts,
                                                  const Options& options, Outcome& outcome);

  /// Keeps later launches from a tuned variant that failed to run.
  void Reject(const Prepared& prepared, const Diagnostics& reasons);

 private:
  struct Recent {
    const driver::Device* device;
    LaunchFacts facts;
    Options options;
    std::shared_ptr<const Prepared> prepared;
  };
  using VariantKey = std::tuple<const driver::Device*, std::array<bool, 5>, std::string>;

  std::shared_ptr<const Prepared> FindRecent(const driver::Device& device, const LaunchFacts& facts,
                                             const Options& options);
  Result<Prepared> PlanAndBuild(const driver::Device& device, LaunchFacts facts, const Options& options,
                                Outcome& outcome);
  Result<Prepared> BuildOnce(const driver::Device& device, const LaunchPlan& plan, const Options& options,
                             Outcome& outcome);
  Result<> BuildVariant(Variant& variant, const Prepared& prepared, const Options& options,
                        Outcome& outcome) const;

  std::shared_ptr<const Program> program_;
  BinaryCache cache_;
  std::mutex mutex_;
  std::vector<Recent> recent_;  ///< Newest last.
  std::map<VariantKey, std::shared_ptr<Variant>> variants_;
};

}  // namespace kernlift::runtime
