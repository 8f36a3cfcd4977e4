#include "native/jvm/launch/launch_objects.h"

#include <array>

#include "native/driver/discovery.h"
#include "native/jvm/base/support.h"
#include "native/jvm/launch/java_exception.h"

namespace kernlift::jvm {
namespace {

constexpr size_t kEncodedInts = 21;

template <typename... Arguments>
void Call(JNIEnv* env, jobject object, const char* name, const char* descriptor, Arguments... arguments) {
  env->CallVoidMethod(object, MethodOf(env, object, name, descriptor), arguments...);
  CheckJava(env);
}

template <typename Number>
jlong Long(Number number) {
  return static_cast<jlong>(number);
}

/// Setting a field costs a tenth of a call.
void WriteTimes(JNIEnv* env, const runtime::Times& times, jobject target) {
  static const std::array<jfieldID, 3> kFields = [&] {
    const Local<jclass> type(env, env->GetObjectClass(target));
    const auto field = [&](const char* name) { return Checked(env, env->GetFieldID(*type, name, "J")); };
    return std::array{field("translateNanos"), field("generateNanos"), field("buildNanos")};
  }();
  const std::array values{times.translate, times.generate, times.build};
  for (size_t i = 0; i < values.size(); ++i) {
    if (values.at(i).count() != 0) env->SetLongField(target, kFields.at(i), Long(values.at(i).count()));
  }
}

jfieldID FirstPassField(JNIEnv* env, jobject launch) {
  static jfieldID field =
      Checked(env, env->GetFieldID(*Local<jclass>(env, env->GetObjectClass(launch)), "firstPass", "I"));
  return field;
}

}  // namespace

void ReadRequest(JNIEnv* env, jintArray encoded, LaunchRequest& request) {
  std::array<jint, kEncodedInts> ints{};
  env->GetIntArrayRegion(encoded, 0, ints.size(), ints.data());
  CheckJava(env);
  size_t position = 0;
  const auto number = [&] { return ints.at(position++); };
  const auto flag = [&] { return number() != 0; };
  request.facts.dimensions = number();
  request.facts.global = {number(), number(), number()};
  request.facts.local = {number(), number(), number()};
  request.facts.local_is_derived = flag();
  request.facts.passes = number();
  request.is_explicit = flag();
  request.mode = flag() ? runtime::QueueMode::kShared : runtime::QueueMode::kCopies;
  if (flag()) request.mode = runtime::QueueMode::kProfiled;
  request.options = {.fast_math = flag(),
                     .prove_checks = flag(),
                     .permute = flag(),
                     .block = flag(),
                     .vectorize = flag(),
                     .accepts_flaws = flag(),
                     .reorder = flag(),
                     .tune_after_milliseconds = number()};
  request.may_overlap = flag();
  request.facts.may_follow_fault = false;
  request.facts.element_ranges.clear();
  request.sizes = {};
  request.residency = nullptr;
  request.kept.clear();
  request.gate = nullptr;
  request.first_pass = 0;
}

bool MayStart(JNIEnv* env, jobject launch, int32_t pass) {
  static jmethodID may_start = MethodOf(env, launch, "mayStart", "(I)Z");
  return Checked(env, env->CallBooleanMethod(launch, may_start, pass)) != JNI_FALSE;
}

int32_t FirstPassOf(JNIEnv* env, jobject launch) {
  return env->GetIntField(launch, FirstPassField(env, launch));
}

void SetFirstPass(JNIEnv* env, jobject launch, int32_t pass) {
  env->SetIntField(launch, FirstPassField(env, launch), pass);
}

const driver::Device& DeviceAt(jint index) {
  return driver::DiscoverDevices().devices.at(static_cast<size_t>(index));
}

Target TargetAt(jint index) {
  if (index >= 0) return DeviceAt(index).target;
  return {.compute_units = 40,
          .max_group_size = 1024,
          .max_group_extent = {1024, 1024, 64},
          .local_memory_bytes = 48 << 10,
          .memory_bytes = uint64_t{8} << 30,
          .max_buffer_bytes = uint64_t{2} << 30};
}

void WriteOutcome(JNIEnv* env, const runtime::Outcome& outcome, const ClassDirectory* classes,
                  jobject target) {
  WriteTimes(env, outcome.times, target);
  if (outcome.status != runtime::Status::kDone || !outcome.diagnostics.empty()) {
    Call(env, target, "setStatus", "(I[Ldev/kernlift/Diagnostic;[Ljava/lang/String;)V",
         static_cast<jint>(outcome.status), NewDiagnostics(env, outcome.diagnostics),
         NewStrings(env, outcome.lost_arrays));
  }
  if (!outcome.spoiled_arrays.empty()) {
    Call(env, target, "setSpoiledArrays", "([Ljava/lang/String;)V", NewStrings(env, outcome.spoiled_arrays));
  }
  if (const std::optional<Fault>& fault = outcome.fault) {
    KL_INVARIANT(classes != nullptr);
    Call(env, target, "setException", "(Ljava/lang/Throwable;[Ljava/lang/StackTraceElement;III)V",
         NewException(env, fault->exception, *classes), NewStackTrace(env, AsStackTrace(fault->stack)),
         fault->item[0], fault->item[1], fault->item[2]);
  }
  if (outcome.source)
    Call(env, target, "setSource", "(Ljava/lang/String;)V", NewString(env, *outcome.source));
  if (const std::optional<runtime::KernelLimits>& limits = outcome.limits) {
    Call(env, target, "setLimits", "(JJJJ)V", Long(limits->max_group_size),
         Long(limits->preferred_group_multiple), Long(limits->local_bytes), Long(limits->private_bytes));
  }
  for (const runtime::Event& event : outcome.events) {
    const Local<> label(env, NewString(env, event.label));
    Call(env, target, "addEvent", "(ILjava/lang/String;JJJJ)V", static_cast<jint>(event.kind), *label,
         Long(event.nanos[0]), Long(event.nanos[1]), Long(event.nanos[2]), Long(event.nanos[3]));
  }
}

jobject NewOutcome(JNIEnv* env, const runtime::Outcome& outcome, const ClassDirectory* classes) {
  if (outcome.IsQuiet()) return nullptr;
  static const KnownClass kType(env, "dev/kernlift/internal/launch/Outcome");
  static jmethodID constructor = Checked(env, env->GetMethodID(*kType, "<init>", "()V"));
  jobject target = Checked(env, env->NewObject(*kType, constructor));
  WriteOutcome(env, outcome, classes, target);
  return target;
}

}  // namespace kernlift::jvm
