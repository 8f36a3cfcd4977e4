#include "native/jni/kernel_class.h"

#include <algorithm>
#include <list>

#include "native/jni/live_host.h"
#include "native/os/lasting.h"
#include "native/runtime/codes.h"
#include "native/runtime/trace.h"

namespace kernlift::jni {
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

template <typename T>
KernelClass::Recents<T> KernelClass::Current(const Recents<T>& list) {
  const std::lock_guard lock(mutex_);
  return list;
}

template <typename T>
void KernelClass::PutFirst(Recents<T>& list, const std::shared_ptr<const T>& item, size_t limit) {
  std::vector<std::shared_ptr<const T>> items{item};
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<const T>& other : *list) {
    if (other != item && items.size() < limit) items.push_back(other);
  }
  list = std::make_shared<decltype(items)>(std::move(items));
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
      PutFirst(shapes_, *fresh, kMaxShapes);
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
  const Recents<Specialisation> known = Current(shapes_);
  for (const std::shared_ptr<const Specialisation>& candidate : *known) {
    if (candidate->classes->IsOutdated(env)) continue;
    if (std::unique_ptr<Reading> reading = TryReading(env, kernel, candidate)) {
      if (candidate != known->front()) PutFirst(shapes_, candidate, kMaxShapes);
      return reading;
    }
  }
  return nullptr;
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
  const Recents<Refused> known = Current(refusals_);
  for (const std::shared_ptr<const Refused>& refused : *known) {
    LiveHost host(env, kernel);
    if (!AnswersAlike(host, refused->interview)) continue;
    PutFirst(refusals_, refused, kMaxRefusals);
    return refused->reasons;
  }
  return std::nullopt;
}

Result<std::shared_ptr<const Specialisation>> KernelClass::Specialise(JNIEnv* env, jobject kernel) {
  LiveHost host(env, kernel);
  Translation translation = TranslateDeeply(host);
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
    PutFirst(refusals_,
             std::make_shared<const Refused>(Refused{*std::move(translation.interview), layout.errors()}),
             kMaxRefusals);
  }
  return layout.errors();
}

}  // namespace kernlift::jni
