// The native methods of dev.kernlift.internal.launch.BatchQueue and Estimate.

#include "native/runtime/batch/batch_queue.h"

#include <algorithm>
#include <array>

#include "native/jvm/buffers/java_buffers.h"
#include "native/jvm/launch/messages.h"
#include "native/jvm/launch/read_kernel.h"
#include "native/runtime/base/large_stack.h"
#include "native/runtime/batch/admission.h"
#include "native/runtime/launch/element_ranges.h"
#include "native/runtime/launch/sizes.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

using runtime::BatchQueue;

struct QueueHandle {
  explicit QueueHandle(jint device)
      : is_dummy(device == kDummyDevice), queue(DeviceAt(is_dummy ? 0 : device)) {}

  bool is_dummy;  ///< Then the queue stays empty.
  BatchQueue queue;
  int32_t faulted_ticket = 0;
};

/// Calls `use` with the queue and an outcome, and gives that outcome, or the fault or failure that ended it.
template <typename Use>
jobject WithQueue(JNIEnv* env, jlong handle, const Use& use) {
  QueueHandle& own = *FromHandle<QueueHandle>(handle);
  if (own.is_dummy) return nullptr;
  return Guarded(env, [&] {
    runtime::Outcome outcome;
    std::shared_ptr<const void> classes;
    try {
      use(own.queue, outcome);
    } catch (runtime::QueuedFault& thrown) {
      outcome = {.status = runtime::Status::kThrew, .fault = std::move(thrown.fault)};
      own.queue.Resume(thrown);
      own.faulted_ticket = thrown.ticket.number;
      classes = thrown.ticket.classes;
    } catch (const cl::Error& error) {
      outcome = {};
      own.queue.Fail(error, outcome);
    }
    return NewOutcome(env, outcome, static_cast<const ClassDirectory*>(classes.get()));
  });
}

/// Adds the number of the buffer that is this array, if there is one.
void AddBufferOf(jobject array, const Snapshot& snapshot, SmallVector<size_t, 2>& numbers) {
  const std::vector<BufferArgument>& buffers = snapshot.layout().binding.buffers;
  for (size_t i = 0; array != nullptr && i < buffers.size(); ++i) {
    const BufferSource& source = buffers[i].source;
    if (source.kind == BufferSource::Kind::kElements &&
        snapshot.env()->IsSameObject(snapshot.single(source.node), array) != JNI_FALSE)
      return numbers.push_back(i);
  }
}

/// The message of an exception may quote the host's strings, which only the reading can find.
void CheckWhileStringsAreKnown(BatchQueue& queue, const Reading& reading, int32_t ticket) {
  if (!queue.MayHaveFault() ||
      std::ranges::none_of(reading.snapshot().layout().binding.shape.nodes, &Node::IsString))
    return;
  try {
    queue.Wait();
  } catch (runtime::QueuedFault& thrown) {
    if (thrown.ticket.number == ticket) FillInHostStrings(reading.snapshot(), thrown.fault.exception);
    throw;
  }
}

jobject NewEstimate(JNIEnv* env, jclass type, double seconds, double seconds_in_group, bool is_independent,
                    size_t loops) {
  const std::array<jvalue, 4> values{{{.d = seconds},
                                      {.d = seconds_in_group},
                                      {.z = static_cast<jboolean>(is_independent)},
                                      {.i = static_cast<jint>(loops)}}};
  return Checked(
      env, env->NewObjectA(type, Checked(env, env->GetMethodID(type, "<init>", "(DDZI)V")), values.data()));
}

}  // namespace

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_BatchQueue_open(JNIEnv* env,
                                                                                     jclass /*type*/,
                                                                                     jint device) {
  return Guarded(env, [&] { return reinterpret_cast<jlong>(new QueueHandle(device)); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_BatchQueue_free(JNIEnv* /*env*/,
                                                                                    jclass /*type*/,
                                                                                    jlong handle) {
  delete FromHandle<QueueHandle>(handle);
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_BatchQueue_enqueue(
    JNIEnv* env, jclass /*type*/, jlong handle, jlong programs, jobject kernel, jintArray encoded,
    jint ticket, jint proof, jobject scratch, jobject more_scratch) {
  return WithQueue(env, handle, [&](BatchQueue& queue, runtime::Outcome& outcome) {
    KernelClass& type = *FromHandle<KernelClass>(programs);
    std::unique_ptr<Reading> reading = ReadKernel(env, type, kernel, outcome);
    if (!reading) return;
    reading->CompleteRequest(env, encoded);
    const Specialisation& shape = reading->specialisation();
    BatchQueue::Role role{.proof = static_cast<BatchQueue::Proof>(proof)};
    for (jobject array : {scratch, more_scratch}) AddBufferOf(array, reading->snapshot(), role.scratch);
    queue.Enqueue(*shape.executable, reading->request(), {ticket, shape.classes}, role, outcome);
    // No launch in a batch is profiled, and an outcome with nothing in it need not become an object.
    if (outcome.builds == 0) outcome.times = {};
    // A loss that the launch has only come across is for the plain launch to report.
    if (outcome.status != runtime::Status::kDone) outcome.status = runtime::Status::kRefused;
    CheckWhileStringsAreKnown(queue, *reading, ticket);
    type.PutAside(std::move(reading));
  });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_BatchQueue_await(JNIEnv* env,
                                                                                        jclass /*type*/,
                                                                                        jlong handle) {
  return WithQueue(env, handle, [](BatchQueue& queue, runtime::Outcome&) { queue.Wait(); });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_BatchQueue_commit(JNIEnv* env,
                                                                                         jclass /*type*/,
                                                                                         jlong handle) {
  return WithQueue(env, handle, [](BatchQueue& queue, runtime::Outcome&) { queue.Commit(); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_BatchQueue_release(JNIEnv* env,
                                                                                       jclass /*type*/,
                                                                                       jlong handle) {
  Guarded(env, [&] { FromHandle<QueueHandle>(handle)->queue.Release(); });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_BatchQueue_abandon(JNIEnv* env,
                                                                                          jclass /*type*/,
                                                                                          jlong handle) {
  return WithQueue(env, handle, [](BatchQueue& queue, runtime::Outcome& outcome) { queue.Abandon(outcome); });
}

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_BatchQueue_bytes(JNIEnv* /*env*/,
                                                                                      jclass /*type*/,
                                                                                      jlong handle) {
  return static_cast<jlong>(FromHandle<QueueHandle>(handle)->queue.bytes());
}

extern "C" JNIEXPORT jint JNICALL Java_dev_kernlift_internal_launch_BatchQueue_faultedTicket(JNIEnv* /*env*/,
                                                                                             jclass /*type*/,
                                                                                             jlong handle) {
  return FromHandle<QueueHandle>(handle)->faulted_ticket;
}

extern "C" JNIEXPORT jboolean JNICALL
Java_dev_kernlift_internal_launch_BatchQueue_mayHaveFault(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  return FromHandle<QueueHandle>(handle)->queue.MayHaveFault() ? JNI_TRUE : JNI_FALSE;
}

extern "C" JNIEXPORT jint JNICALL Java_dev_kernlift_internal_launch_BatchQueue_locate(
    JNIEnv* env, jclass /*type*/, jlong handle, jobject array, jint index) {
  return Guarded(env, [&] {
    return static_cast<jint>(FromHandle<QueueHandle>(handle)->queue.Locate(*BufferOf(env, array), index));
  });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_BatchQueue_fetch(
    JNIEnv* env, jclass /*type*/, jlong handle, jobject array, jint index, jobject one) {
  return WithQueue(env, handle, [&](BatchQueue& queue, runtime::Outcome&) {
    queue.Fetch(*BufferOf(env, array), index, *BufferOf(env, one));
  });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_BatchQueue_forget(
    JNIEnv* env, jclass /*type*/, jlong handle, jobject array, jint index) {
  return WithQueue(env, handle,
                   [&](BatchQueue& queue, runtime::Outcome&) { queue.Forget(*BufferOf(env, array), index); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_BatchQueue_drop(JNIEnv* env,
                                                                                    jclass /*type*/,
                                                                                    jlong handle,
                                                                                    jobject array) {
  Guarded(env, [&] { FromHandle<QueueHandle>(handle)->queue.Drop(*BufferOf(env, array)); });
}

extern "C" JNIEXPORT jboolean JNICALL Java_dev_kernlift_internal_launch_BatchQueue_isKept(JNIEnv* env,
                                                                                          jclass /*type*/,
                                                                                          jobject array) {
  return Guarded(
      env, [&]() -> jboolean { return runtime::IsResident(*BufferOf(env, array)) ? JNI_TRUE : JNI_FALSE; });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_Estimate_of(
    JNIEnv* env, jclass type, jlong programs, jobject kernel, jint device, jintArray encoded) {
  return Guarded(env, [&]() -> jobject {
    if (device == kDummyDevice) return NewEstimate(env, type, 0, 0, true, 0);
    runtime::Outcome outcome;
    std::unique_ptr<Reading> reading = ReadKernel(env, *FromHandle<KernelClass>(programs), kernel, outcome);
    if (!reading) return nullptr;
    LaunchRequest& request = reading->CompleteRequest(env, encoded);
    const Program& program = runtime::TakeSizes(*reading->specialisation().executable, request).program();
    runtime::SupposeElementRanges(program, request, false);
    const Target& target = DeviceAt(device).target;
    Result<LaunchPlan> plan;
    runtime::LargeStack::Run(
        [&](runtime::LargeStack&) { plan = program.Preview(request.facts, target, request.options); });
    // Fast math would let the driver fuse a multiplication of one launch with an addition of the next.
    if (!plan || !plan->cannot_fault || request.options.fast_math || program.binding().fast_math ||
        !program.binding().warnings.empty() ||
        runtime::ObstacleToQueueing(program.binding(), *plan, request, false))
      return nullptr;
    const double in_group = plan->effort.is_bounded
                                ? 1e-9 * plan->effort.steps / target.costs.machine.group_steps_per_nanosecond
                                : std::numeric_limits<double>::infinity();
    reading.reset();
    return NewEstimate(env, type, plan->seconds, in_group, plan->shared_buffers.empty(), plan->effort.loops);
  });
}

extern "C" JNIEXPORT jboolean JNICALL Java_dev_kernlift_internal_launch_Estimate_hasIndependentItems(
    JNIEnv* env, jclass /*type*/, jlong programs, jobject kernel, jint device, jintArray encoded) {
  if (device == kDummyDevice) return JNI_TRUE;
  return Guarded(env, [&]() -> jboolean {
    runtime::Outcome outcome;
    std::unique_ptr<Reading> reading = ReadKernel(env, *FromHandle<KernelClass>(programs), kernel, outcome);
    if (!reading) return JNI_FALSE;
    reading->CompleteRequest(env, encoded);
    bool is_independent = false;
    runtime::LargeStack::Run([&](runtime::LargeStack&) {
      is_independent =
          reading->specialisation().executable->program().HasIndependentItems(reading->request().facts);
    });
    return is_independent ? JNI_TRUE : JNI_FALSE;
  });
}

}  // namespace kernlift::jni
