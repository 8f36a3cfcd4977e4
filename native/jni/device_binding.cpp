// The native methods of dev.kernlift.internal.launch.DeviceBinding and Residencies.

#include "native/jvm/base/support.h"
#include "native/jvm/buffers/java_buffers.h"
#include "native/jvm/launch/kernel_class.h"
#include "native/jvm/launch/launch_objects.h"
#include "native/jvm/launch/messages.h"
#include "native/jvm/launch/printing.h"
#include "native/jvm/launch/read_kernel.h"
#include "native/jvm/launch/restart.h"
#include "native/runtime/launch/element_ranges.h"
#include "native/runtime/launch/launch.h"
#include "native/runtime/launch/resident_arrays.h"
#include "native/runtime/launch/sizes.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

using runtime::Outcome;
using runtime::Residency;

/// Reads the kernel and calls `use`, unless it is refused; gives what `NewOutcome` does. `otherwise` is
/// called where `use` is not.
template <typename Use, typename Otherwise>
jobject WithKernel(JNIEnv* env, jlong programs, jobject kernel, jintArray encoded, Use use,
                   Otherwise otherwise) {
  KernelClass& type = *FromHandle<KernelClass>(programs);
  Printer printer(env);
  const auto attempt = [&](Outcome& outcome, int restarts) -> std::shared_ptr<const ClassDirectory> {
    std::unique_ptr<Reading> reading = ReadKernel(env, type, kernel, outcome);
    if (!reading) {
      otherwise(outcome);
      return nullptr;
    }
    reading->CompleteRequest(env, encoded).restarts = restarts;
    std::optional<Diagnostic> refusal = ObstacleToLaunch(*reading);
    const auto launch = [&] { use(*reading->specialisation().executable, reading->request(), outcome); };
    if (!refusal) refusal = LaunchWithLog(*reading, outcome, std::cref(launch));
    if (outcome.fault && !refusal)
      refusal = ObstacleToRestart(*outcome.fault, reading->request().facts.passes);
    if (outcome.fault && outcome.fault->bailout != nullptr) {
      refusal = *outcome.fault->bailout;
      if (outcome.fault->exception.AwaitsThread()) *reading->specialisation().wait = outcome.fault->bailout;
    }
    if (refusal) {
      outcome.fault.reset();
      outcome.Refuse({*refusal});
      otherwise(outcome);
    }
    printer.Print(*reading, outcome);
    if (outcome.fault) FillInHostStrings(reading->snapshot(), outcome.fault->exception);
    // The reading's frame of references must close before the result is made.
    std::shared_ptr<const ClassDirectory> classes =
        outcome.fault ? reading->specialisation().classes : nullptr;
    type.PutAside(std::move(reading));
    return classes;
  };
  jobject outcome = LaunchWithRestarts(env, std::cref(attempt));
  printer.PassOnError(outcome);
  return outcome;
}

void DoNothing(Outcome& /*outcome*/) {}

void FindDroppedBlocks(JNIEnv* env) {
  static const KnownClass kReach(env, "dev/kernlift/internal/upcall/Reach");
  env->CallStaticVoidMethod(*kReach, kReach.StaticMethod(env, "findDropped", "()V"));
  CheckJava(env);
}

}  // namespace

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_DeviceBinding_register(
    JNIEnv* env, jclass /*type*/, jobjectArray key, jstring cache_folder) {
  return Guarded(
      env, [&] { return reinterpret_cast<jlong>(&KernelClass::For(env, key, ToUtf8(env, cache_folder))); });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_DeviceBinding_run(
    JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel, jlong residency_handle, jint device,
    jintArray encoded, jobject launch, jboolean wants_times) {
  if (device == kDummyDevice) return nullptr;
  return Guarded(env, [&] {
    auto* residency = FromHandle<Residency>(residency_handle);
    const auto bring_home = [&](Outcome& outcome) {
      if (residency != nullptr) residency->BringHome(outcome);
    };
    const auto run = [&](runtime::Executable& executable, LaunchRequest& request, Outcome& outcome) {
      request.residency = request.is_explicit ? residency : nullptr;
      request.NeverKeepVolatiles(executable.program().binding());
      if (launch != nullptr) {
        request.gate = [env, launch](int32_t pass) { return MayStart(env, launch, pass); };
        request.first_pass = FirstPassOf(env, launch);
      }
      if (!request.is_explicit) bring_home(outcome);
      const driver::Device& target = DeviceAt(device);
      runtime::ResidentLock resident(request, target, outcome);
      const auto sample = [&](std::span<const BufferUse> uses) { resident.Sample(request, uses); };
      request.meanwhile = nullptr;
      if (!resident.empty()) request.meanwhile = sample;
      runtime::Launch(runtime::TakeSizes(executable, request), target, request, outcome);
      if (outcome.next_pass) SetFirstPass(env, launch, *outcome.next_pass);
      resident.NoteUse(request);
      const auto collect = [env] { FindDroppedBlocks(env); };
      resident.ReportIfDropped(request, collect, outcome);
      // An outcome with nothing in it need not become an object.
      if (wants_times == JNI_FALSE && outcome.builds == 0) outcome.times = {};
    };
    return WithKernel(env, programs, kernel, encoded, run, bring_home);
  });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_DeviceBinding_compile(
    JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel, jint device, jintArray encoded) {
  return Guarded(env, [&] {
    const auto compile = [&](runtime::Executable& executable, LaunchRequest& request, Outcome& outcome) {
      runtime::Compile(executable, DeviceAt(device), request, outcome);
    };
    return WithKernel(env, programs, kernel, encoded, compile, DoNothing);
  });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_DeviceBinding_explain(
    JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel, jint device, jintArray encoded) {
  return Guarded(env, [&] {
    const auto explain = [&](runtime::Executable& executable, LaunchRequest& request, Outcome& outcome) {
      const runtime::Executable& sized = runtime::TakeSizes(executable, request);
      runtime::SupposeElementRanges(sized.program(), request, request.is_explicit);
      // What stays on the device is not sliced. Only its being somewhere matters, so this is never used.
      static Residency stand_in;
      request.residency = request.is_explicit ? &stand_in : nullptr;
      runtime::SupposeResident(request, stand_in);
      request.NeverKeepVolatiles(sized.program().binding());
      device < 0 ? runtime::Explain(sized.program(), TargetAt(device), request, outcome)
                 : runtime::Explain(sized, DeviceAt(device), request, outcome);
    };
    return WithKernel(env, programs, kernel, encoded, explain, DoNothing);
  });
}

extern "C" JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_launch_DeviceBinding_arrayFields(
    JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel) {
  return Guarded(env, [&] {
    std::vector<jfieldID> fields;
    if (const auto reading = FromHandle<KernelClass>(programs)->Read(env, kernel)) {
      const Layout& layout = (*reading)->snapshot().layout();
      for (const LinkId id : layout.links.ids()) {
        const Link& link = layout.binding.shape.links[id];
        if (link.from == kKernelNode && link.field && link.field->descriptor.starts_with('[')) {
          fields.push_back(layout.links[id].field.id);
        }
      }
    }
    jclass holder = env->GetObjectClass(kernel);
    return NewArray(env, "java/lang/reflect/Field", fields, [holder](JNIEnv* jni, jfieldID field) {
      return Checked(jni, jni->ToReflectedField(holder, field, JNI_FALSE));
    });
  });
}

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_Residencies_allocate(JNIEnv* env,
                                                                                          jclass /*type*/) {
  return Guarded(env, [] { return reinterpret_cast<jlong>(new Residency); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_Residencies_free(JNIEnv* /*env*/,
                                                                                     jclass /*type*/,
                                                                                     jlong residency) {
  delete FromHandle<Residency>(residency);
}

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_Residencies_heldBytes(JNIEnv* /*env*/,
                                                                                           jclass /*type*/) {
  return static_cast<jlong>(Residency::HeldBytes());
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_Residencies_put(JNIEnv* env,
                                                                                    jclass /*type*/,
                                                                                    jlong residency,
                                                                                    jobject array) {
  Guarded(env, [&] {
    if (const auto buffer = BufferOf(env, array)) FromHandle<Residency>(residency)->Put(*buffer);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_Residencies_get(
    JNIEnv* env, jclass /*type*/, jlong residency, jobject array, jobject report) {
  Guarded(env, [&] {
    Outcome outcome;
    if (const auto buffer = BufferOf(env, array)) FromHandle<Residency>(residency)->Get(*buffer, outcome);
    WriteOutcome(env, outcome, nullptr, report);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_Residencies_bringHome(JNIEnv* env,
                                                                                          jclass /*type*/,
                                                                                          jlong residency,
                                                                                          jobject report) {
  Guarded(env, [&] {
    Outcome outcome;
    FromHandle<Residency>(residency)->BringHome(outcome);
    WriteOutcome(env, outcome, nullptr, report);
  });
}

}  // namespace kernlift::jni
