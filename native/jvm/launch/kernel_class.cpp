#include "native/jvm/launch/kernel_class.h"

#include <algorithm>
#include <list>

#include "native/jvm/objects/live_host.h"
#include "native/os/lasting.h"
#include "native/runtime/base/codes.h"
#include "native/runtime/base/trace.h"

namespace kernlift::jvm {
namespace {

constexpr int kMaxTranslations = 3;
constexpr int kRestsAfterMiss = 15;

Diagnostic ObjectsChanged() {
  return {.code = codes::kObjectsChanged,
          .cause = "the objects that the kernel reaches kept changing while it was being translated",
          .remedy =
              "Do not assign the kernel's fields, or those of objects that it reaches, from another thread "
              "during the launch."};
}

}  // namespace

KernelClass& KernelClass::For(JNIEnv* env, jobjectArray key, const std::string& cache_folder) {
  const jsize count = env->GetArrayLength(key);
  std::vector<Weak> types;
  types.reserve(static_cast<size_t>(count));
  for (jsize i = 0; i < count; ++i) {
    types.emplace_back(env, *Local<>(env, env->GetObjectArrayElement(key, i)));
  }
  const auto is_gone = [env](const Weak& type) { return type.IsGone(env); };
  const auto are_same = [env](const Weak& one, const Weak& other) { return one.Is(env, *other.Lock(env)); };
  static std::mutex mutex;
  static auto& classes = os::Lasting(new std::list<KernelClass>);
  const std::lock_guard lock(mutex);
  classes.remove_if([&](const KernelClass& known) { return std::ranges::any_of(known.key_, is_gone); });
  for (KernelClass& known : classes) {
    if (std::ranges::equal(known.key_, types, are_same)) return known;
  }
  return classes.emplace_back(std::move(types), cache_folder);
}

// Translating runs class initialisers, which may launch kernels or wait for threads that do. So it holds no
// lock, and threads that meet a new shape together each translate it; the first to finish supplies them all.
Result<std::unique_ptr<Reading>> KernelClass::Read(JNIEnv* env, jobject kernel) {
  if (std::unique_ptr<Reading> reading = Match(env, kernel)) return reading;
  if (std::optional<Diagnostics> reasons = RecallRefusal(env, kernel)) return *std::move(reasons);
  for (int attempt = 0; attempt < kMaxTranslations; ++attempt) {
    const runtime::Traced translating(runtime::Activity::kTranslation);
    const auto fresh = Specialise(env, kernel);
    translating.End(fresh ? 0 : std::ssize(fresh.errors()));
    if (!fresh) return fresh.errors();
    const std::lock_guard lock(adding_);
    if (std::unique_ptr<Reading> reading = Match(env, kernel)) return reading;
    if (std::unique_ptr<Reading> reading = TryReading(env, kernel, *fresh)) {
      shapes_.Put(*fresh);
      return reading;
    }
  }
  return ObjectsChanged();
}

std::unique_ptr<Reading> KernelClass::Reread(JNIEnv* env, jobject kernel) {
  std::unique_ptr<Reading> reading(spare_.exchange(nullptr));
  if (!reading || reading->Resume(env, kernel)) return reading;
  rests_ = kRestsAfterMiss;
  return nullptr;
}

void KernelClass::PutAside(std::unique_ptr<Reading> reading) {
  if (reading->Suspend()) delete spare_.exchange(reading.release());
}

std::unique_ptr<Reading> KernelClass::Match(JNIEnv* env, jobject kernel) {
  std::unique_ptr<Reading> reading;
  shapes_.Find([&](const std::shared_ptr<const Specialisation>& candidate) {
    if (!candidate->classes->IsOutdated(env)) reading = TryReading(env, kernel, candidate);
    return reading != nullptr;
  });
  return reading;
}

std::unique_ptr<Reading> KernelClass::TryReading(JNIEnv* env, jobject kernel,
                                                 const std::shared_ptr<const Specialisation>& shape) {
  std::unique_ptr<Snapshot> snapshot = Snapshot::Take(env, *shape->layout, kernel);
  if (!snapshot) return nullptr;
  // Threads may lose each other's counts, which does no harm.
  const int rests = rests_;
  if (rests > 0) rests_.store(rests - 1, std::memory_order_relaxed);
  return std::make_unique<Reading>(shape, std::move(snapshot), rests == 0);
}

std::optional<Diagnostics> KernelClass::RecallRefusal(JNIEnv* env, jobject kernel) {
  const auto known = refusals_.Find([&](const auto& refused) {
    LiveHost host(env, kernel);
    return AnswersAlike(host, refused->interview);
  });
  return known ? std::optional(known->reasons) : std::nullopt;
}

Result<std::shared_ptr<const Specialisation>> KernelClass::Specialise(JNIEnv* env, jobject kernel) {
  LiveHost host(env, kernel);
  Translation translation = TranslateDeeply(host);
  if (std::optional<Diagnostic> clash = host.FindClash())
    translation.program = Diagnostics{*std::move(clash)};
  using Resolved = Result<std::shared_ptr<const Layout>>;
  const Resolved layout = translation.program
                              ? Layout::Resolve(env, (*translation.program)->binding(), *host.classes())
                              : Resolved(translation.program.errors());
  if (layout) {
    for (const std::string& name : (*layout)->binding.shape.uninitialised_classes)
      host.classes()->NoteUninitialised(env, *host.classes()->Find(env, name));
    for (const Weak& type : key_) host.classes()->NoteHeld(env, *type.Lock<jclass>(env));
    return std::make_shared<const Specialisation>(Specialisation{
        std::make_unique<runtime::Executable>(*translation.program, cache_), *layout, host.classes()});
  }
  if (translation.interview) {
    refusals_.Put(
        std::make_shared<const Refused>(Refused{*std::move(translation.interview), layout.errors()}));
  }
  return layout.errors();
}

}  // namespace kernlift::jvm
