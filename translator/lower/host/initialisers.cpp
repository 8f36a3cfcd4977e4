#include "translator/lower/host/initialisers.h"

#include <algorithm>
#include <array>

namespace kernlift::lower {
namespace {

/// Whether the class is part of a language's core library, or stands in for one that is. Those initialise one
/// another at times that no program can rely on, and do so with native code that a dry run cannot follow.
bool IsCoreClass(std::string_view name) {
  constexpr auto kPackages = std::to_array<std::string_view>(
      {"java/lang/", "java/lang/foreign/", "java/math/", "java/nio/", "java/util/",
       "java/util/concurrent/atomic/", "java/util/function/", "scala/", "dev/kernlift/internal/standin/"});
  constexpr auto kTrees = std::to_array<std::string_view>(
      {"jdk/internal/", "kotlin/", "scala/collection/", "scala/math/", "scala/reflect/", "scala/runtime/"});
  if (name == "java/util/concurrent/ThreadLocalRandom") return true;
  // It keeps whatever System.out is at the time.
  if (name.starts_with("scala/Console")) return false;
  return std::ranges::count(kPackages, name.substr(0, name.rfind('/') + 1)) > 0 ||
         std::ranges::any_of(kTrees, [&](std::string_view tree) { return name.starts_with(tree); });
}

}  // namespace

bool Initialisers::IsUsable(const std::string& name, const classfile::ClassFile* running) {
  if (const ClassState state = StateOf(name); state != ClassState::kUninitialised)
    return state != ClassState::kFailed;
  return std::ranges::all_of(classes_.InitialisedWith(name), [&](const classfile::ClassFile* type) {
    const ClassState state = StateOf(type->name);
    if (state != ClassState::kUninitialised) return state != ClassState::kFailed;
    return type == running || IsHarmless(*type);
  });
}

ClassState Initialisers::StateOf(const std::string& name) {
  if (IsCoreClass(name)) return ClassState::kInitialised;
  const auto known = states_.find(name);
  return known != states_.end() ? known->second : states_[name] = host_.StateOf(name);
}

bool Initialisers::Afford(int64_t steps, int64_t own_steps) {
  // This many take about as long as it would to stop a launch and build the kernel again.
  constexpr int64_t kMostForOne = 2'000'000;
  // Past this many in all, only short initialisers pass, such as those of enums and switches.
  constexpr int64_t kMostForAll = 10'000'000;
  constexpr int64_t kShort = 20'000;
  // Interpreting an operation is this much quicker than lowering it.
  constexpr int64_t kPerLoweringStep = 8;
  budget_.SpendOnce(static_cast<size_t>((steps_ + steps) / kPerLoweringStep - steps_ / kPerLoweringStep));
  steps_ += steps;
  return own_steps <= (steps_ <= kMostForAll ? kMostForOne : kShort);
}

// A class counts as harmful during its own dry run, since initialisers that form a cycle can tell which of
// them started.
bool Initialisers::IsHarmless(const classfile::ClassFile& type) {
  const auto [entry, fresh] = harmless_.try_emplace(&type, false);
  if (fresh) entry->second = PassesDryRun(type, *this, host_, classes_);
  return entry->second;
}

}  // namespace kernlift::lower
