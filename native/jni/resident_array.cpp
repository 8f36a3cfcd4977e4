// The native methods of dev.kernlift.internal.launch.ResidentArray.

#include "native/jvm/base/support.h"
#include "native/jvm/buffers/java_buffers.h"
#include "native/jvm/buffers/native_memory.h"
#include "native/jvm/launch/launch_objects.h"
#include "native/runtime/launch/resident_arrays.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

using Lease = std::shared_ptr<runtime::ResidentArray>;

/// Calls `use` with different primitive arrays of one type, at least one, as one buffer. Views of native
/// memory may stand in the place of all.
template <typename Use>
void WithRows(JNIEnv* env, jobjectArray rows, const Use& use) {
  Guarded(env, [&] {
    const jsize count = env->GetArrayLength(rows);
    const auto first = BufferOf(env, Checked(env, env->GetObjectArrayElement(rows, 0)));
    if (!first) {
      ArenaHold hold;
      std::vector<View> views;
      views.reserve(static_cast<size_t>(count));
      for (jsize i = 0; i < count; ++i)
        views.push_back(ReadView(env, *Local<>(env, env->GetObjectArrayElement(rows, i)), hold));
      const int64_t bytes = ArrangeViews(views).bytes;
      use(*BufferOfViews(views, {0, bytes}, count == 1 ? views[0].element_bytes : 1));
      return;
    }
    if (count == 1) {
      use(*first);
      return;
    }
    Snapshot::Table table(env);
    for (jsize i = 0; i < count; ++i) {
      const Local<jarray> row(env, Checked(env, env->GetObjectArrayElement(rows, i)));
      table.rows.Intern(*row);
      table.starts.push_back(table.starts.back() + env->GetArrayLength(*row));
    }
    use(*BufferOf(env, table));
  });
}

}  // namespace

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_ResidentArray_keepRows(
    JNIEnv* env, jclass /*type*/, jobjectArray rows, jboolean is_scratch) {
  Lease* lease = nullptr;
  WithRows(env, rows, [&](const runtime::HostBuffer& array) {
    lease = new Lease(runtime::Keep(array, is_scratch != JNI_FALSE));
  });
  return reinterpret_cast<jlong>(lease);
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ResidentArray_endLease(
    JNIEnv* env, jclass /*type*/, jlong handle, jboolean is_dropped, jobject report) {
  const std::unique_ptr<Lease> lease(FromHandle<Lease>(handle));
  Guarded(env, [&] {
    runtime::Outcome outcome;
    runtime::Release(**lease, is_dropped != JNI_FALSE, outcome);
    WriteOutcome(env, outcome, nullptr, report);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ResidentArray_openBlock(JNIEnv* env,
                                                                                            jclass /*type*/,
                                                                                            jlong number) {
  Guarded(env, [&] { runtime::OpenBlock(number); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ResidentArray_closeBlock(
    JNIEnv* env, jclass /*type*/, jlong number, jboolean is_dropped, jobject report) {
  Guarded(env, [&] {
    runtime::Outcome outcome;
    runtime::CloseBlock(number, is_dropped != JNI_FALSE, outcome);
    WriteOutcome(env, outcome, nullptr, report);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ResidentArray_fetchRows(JNIEnv* env,
                                                                                            jclass /*type*/,
                                                                                            jobjectArray rows,
                                                                                            jobject report) {
  WithRows(env, rows, [&](const runtime::HostBuffer& array) {
    runtime::Outcome outcome;
    runtime::FetchResident(array, outcome);
    WriteOutcome(env, outcome, nullptr, report);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ResidentArray_findUnfetched(
    JNIEnv* env, jclass /*type*/, jobjectArray rows, jobject report) {
  WithRows(env, rows, [&](const runtime::HostBuffer& array) {
    runtime::Outcome outcome;
    runtime::FindUnfetched(array, outcome);
    WriteOutcome(env, outcome, nullptr, report);
  });
}

extern "C" JNIEXPORT void JNICALL
Java_dev_kernlift_internal_launch_ResidentArray_sendRows(JNIEnv* env, jclass /*type*/, jobjectArray rows) {
  WithRows(env, rows, runtime::SendResident);
}

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_ResidentArray_beginHostAccess(
    JNIEnv* env, jclass /*type*/, jobject only, jobject report) {
  return Guarded(env, [&] {
    runtime::Outcome outcome;
    const std::unique_ptr<runtime::HostBuffer> array = only == nullptr ? nullptr : BufferOf(env, only);
    auto access = std::make_unique<runtime::HostAccess>(
        outcome, [&](const runtime::HostBuffer& kept) { return array == nullptr || array->Includes(kept); });
    WriteOutcome(env, outcome, nullptr, report);
    return reinterpret_cast<jlong>(access.release());
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ResidentArray_endHostAccess(
    JNIEnv* /*env*/, jclass /*type*/, jlong access) {
  delete FromHandle<runtime::HostAccess>(access);
}

}  // namespace kernlift::jni
