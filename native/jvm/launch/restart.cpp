#include "native/jvm/launch/restart.h"

#include "native/jvm/base/support.h"
#include "native/jvm/classes/loaded_class.h"
#include "native/jvm/launch/launch_objects.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/launch/volatile_watch.h"
#include "translator/classfile/names.h"
#include "translator/lift/recipes.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::jvm {
namespace {

Diagnostic StillInitialising(const std::string& class_name) {
  return {.code = codes::kClassInitialising,
          .cause = Format("the kernel uses {}, and was launched while this thread is initialising that class",
                          classfile::JavaName(class_name)),
          .remedy = "Launch it after the class's static initialiser has ended."};
}

/// Once a class has failed, its users throw `NoClassDefFoundError`, but the first gets the initialiser's
/// error.
void PassOnError(JNIEnv* env, jthrowable error, const Fault& fault, jobject outcome) {
  if (fault.exception.class_name != lift::FailedClass("").class_name) return;
  jmethodID set =
      MethodOf(env, outcome, "setException", "(Ljava/lang/Throwable;[Ljava/lang/StackTraceElement;III)V");
  jobjectArray stack = NewStackTrace(env, AsStackTrace(fault.stack));
  env->CallVoidMethod(outcome, set, error, stack, fault.item[0], fault.item[1], fault.item[2]);
  CheckJava(env);
}

std::shared_ptr<const ClassDirectory> AttemptUntilCurrent(const LaunchAttempt& attempt,
                                                          runtime::Outcome& outcome) {
  for (int restarts = 0;;) {
    try {
      outcome.next_pass.reset();
      std::shared_ptr<const ClassDirectory> classes = attempt(outcome, restarts);
      if (!outcome.next_pass || outcome.status != runtime::Status::kDone) return classes;
      restarts = 0;
    } catch (const runtime::ReadingOutdated&) {
      ++restarts;
    }
  }
}

}  // namespace

std::optional<Diagnostic> ObstacleToLaunch(Reading& reading) {
  constexpr int kMostRestarts = 6;
  if (const Diagnostic* wait = *reading.specialisation().wait) return *wait;
  if (reading.request().restarts == kMostRestarts) return runtime::DescribeOutdatedReading();
  if (reading.request().facts.passes == 1) return std::nullopt;
  return reading.snapshot().layout().binding.obstacle_to_passes;
}

std::optional<Diagnostic> ObstacleToRestart(const Fault& fault, int32_t passes) {
  if (!fault.uninitialised_class || (!fault.follows_stores && passes == 1)) return std::nullopt;
  const std::string name = classfile::JavaName(*fault.uninitialised_class);
  return Diagnostic{
      .code = codes::kInitialiserAfterStores,
      .cause = Format("the kernel is the first to use {}, whose initialiser must come after the stores that "
                      "the launch has made by then",
                      name),
      .remedy =
          Format("Later launches run on the device. For this one to do so too, use {} once before it.", name),
      .path = fault.stack};
}

jobject LaunchWithRestarts(JNIEnv* env, const LaunchAttempt& attempt) {
  runtime::Outcome outcome;
  Local<jthrowable> error(env, nullptr);
  std::shared_ptr<const ClassDirectory> classes = AttemptUntilCurrent(attempt, outcome);
  while (outcome.fault && outcome.fault->uninitialised_class) {
    const std::string name = *outcome.fault->uninitialised_class;
    outcome = {.times = outcome.times, .builds = outcome.builds};
    const Local<jclass> type = classes->Find(env, name);
    KL_INVARIANT(static_cast<bool>(type));
    if (Local<jthrowable> thrown = Initialise(env, *type)) error = std::move(thrown);
    if (SettledStateOf(env, *type)) {
      classes = AttemptUntilCurrent(attempt, outcome);
    } else {
      outcome.Refuse({StillInitialising(name)});
    }
  }
  jobject result = NewOutcome(env, outcome, classes.get());
  if (error && outcome.fault) PassOnError(env, *error, *outcome.fault, result);
  return result;
}

}  // namespace kernlift::jvm
