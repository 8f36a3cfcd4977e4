// The native methods of dev.kernlift.internal.DeviceBinding and Residencies.

#include <algorithm>
#include <cstdint>

#include "native/jni/java_buffers.h"
#include "native/jni/kernel_class.h"
#include "native/jni/launch_objects.h"
#include "native/jni/support.h"
#include "native/runtime/kept_arrays.h"
#include "native/runtime/launch.h"
#include "native/runtime/sizes.h"
#include "translator/api/codes.h"
#include "translator/support/format.h"

namespace kernlift::jni {
namespace {

using runtime::Outcome;
using runtime::Residency;

/// Devices index a table's arrays with ints.
std::optional<Diagnostic> FindOverlongTable(const Snapshot& snapshot) {
  const Layout& layout = snapshot.layout();
  if (!layout.needs_walk) return std::nullopt;
  for (const NodeId node : layout.nodes.ids()) {
    const Snapshot::Table* table = snapshot.table(node);
    if (table == nullptr || table->starts.back() <= INT32_MAX) continue;
    return Diagnostic{
        .code = codes::kBufferTooLarge,
        .stage = Stage::kCapability,
        .cause = Format("the rows of a nested array hold {} elements together, and a device can "
                        "index at most {}",
                        table->starts.back(), INT32_MAX),
        .remedy = "Give the kernel fewer rows at a time."};
  }
  return std::nullopt;
}

/// Reads the kernel into `request` and calls `use`, unless it is refused; then reports to Java. `otherwise`
/// is called where `use` is not.
template <typename Use, typename Otherwise>
void WithKernel(JNIEnv* env, jlong programs, jobject kernel, runtime::Request& request, jobject report,
                Use use, Otherwise otherwise) {
  Outcome outcome;
  std::optional<runtime::Stopwatch> reading(std::in_place, outcome.times.translate);
  const Result<BoundKernel> bound = FromHandle<KernelClass>(programs)->Bind(env, kernel);
  const std::optional<Diagnostic> overlong = bound ? FindOverlongTable(*bound->snapshot) : std::nullopt;
  if (!bound || overlong) {
    reading.reset();
    outcome.Refuse(overlong ? Diagnostics{*overlong} : bound.errors());
    otherwise(outcome);
    WriteOutcome(env, outcome, nullptr, report);
    return;
  }
  request.facts.scalars = bound->snapshot->ReadScalars();
  request.buffers = BuffersOf(*bound->snapshot);
  request.facts.buffer_lengths.reserve(request.buffers.size());
  for (const auto& buffer : request.buffers) request.facts.buffer_lengths.push_back(buffer->length());
  reading.reset();
  use(*bound->specialisation->executable, outcome);
  request.buffers.clear();
  WriteOutcome(env, outcome, bound->specialisation->classes.get(), report);
}

void DoNothing(Outcome& /*outcome*/) {}

}  // namespace

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_DeviceBinding_register(JNIEnv* env,
                                                                                     jclass /*type*/,
                                                                                     jobjectArray key,
                                                                                     jstring cache_folder) {
  return Guarded(
      env, [&] { return reinterpret_cast<jlong>(&KernelClass::For(env, key, ToUtf8(env, cache_folder))); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_DeviceBinding_run(
    JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel, jlong residency_handle, jint device,
    jintArray encoded, jobject launch, jobject report) {
  Guarded(env, [&] {
    LaunchRequest request = ReadRequest(env, encoded);
    auto* residency = FromHandle<Residency>(residency_handle);
    request.residency = request.is_explicit ? residency : nullptr;
    if (launch != nullptr) request.gate = [env, launch](int32_t pass) { return MayStart(env, launch, pass); };
    const auto bring_home = [&](Outcome& outcome) {
      if (residency != nullptr) residency->BringHome(outcome);
    };
    const auto run = [&](runtime::Executable& executable, Outcome& outcome) {
      if (!request.is_explicit) bring_home(outcome);
      const runtime::Loan loan(request, DeviceAt(device), outcome);
      runtime::Launch(runtime::TakeSizes(executable, request), DeviceAt(device), request, outcome);
    };
    WithKernel(env, programs, kernel, request, report, run, bring_home);
  });
}

extern "C" JNIEXPORT void JNICALL
Java_dev_kernlift_internal_DeviceBinding_compile(JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel,
                                                 jint device, jintArray encoded, jobject report) {
  Guarded(env, [&] {
    LaunchRequest request = ReadRequest(env, encoded);
    const auto compile = [&](runtime::Executable& executable, Outcome& outcome) {
      runtime::Compile(executable, DeviceAt(device), request, outcome);
    };
    WithKernel(env, programs, kernel, request, report, compile, DoNothing);
  });
}

extern "C" JNIEXPORT void JNICALL
Java_dev_kernlift_internal_DeviceBinding_explain(JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel,
                                                 jint device, jintArray encoded, jobject report) {
  Guarded(env, [&] {
    LaunchRequest request = ReadRequest(env, encoded);
    const auto explain = [&](runtime::Executable& executable, Outcome& outcome) {
      runtime::Explain(runtime::TakeSizes(executable, request).program(), LimitsAt(device), request, outcome);
    };
    WithKernel(env, programs, kernel, request, report, explain, DoNothing);
  });
}

extern "C" JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_DeviceBinding_arrayFields(
    JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel) {
  return Guarded(env, [&] {
    std::shared_ptr<const Specialisation> specialisation;
    if (const Result<BoundKernel> bound = FromHandle<KernelClass>(programs)->Bind(env, kernel)) {
      specialisation = bound->specialisation;
    }
    std::vector<jfieldID> fields;
    if (specialisation) {
      const Layout& layout = *specialisation->layout;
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

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_Residencies_allocate(JNIEnv* env,
                                                                                   jclass /*type*/) {
  return Guarded(env, [] { return reinterpret_cast<jlong>(new Residency); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_Residencies_free(JNIEnv* /*env*/,
                                                                              jclass /*type*/,
                                                                              jlong residency) {
  delete FromHandle<Residency>(residency);
}

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_Residencies_heldBytes(JNIEnv* /*env*/,
                                                                                    jclass /*type*/) {
  return static_cast<jlong>(Residency::HeldBytes());
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_Residencies_put(JNIEnv* env, jclass /*type*/,
                                                                             jlong residency, jobject array) {
  Guarded(env, [&] {
    if (const auto buffer = BufferOf(env, array)) FromHandle<Residency>(residency)->Put(*buffer);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_Residencies_get(JNIEnv* env, jclass /*type*/,
                                                                             jlong residency, jobject array,
                                                                             jobject report) {
  Guarded(env, [&] {
    Outcome outcome;
    if (const auto buffer = BufferOf(env, array)) FromHandle<Residency>(residency)->Get(*buffer, outcome);
    WriteOutcome(env, outcome, nullptr, report);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_Residencies_bringHome(JNIEnv* env,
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
