#pragma once

#include <jni.h>

#include "native/driver/device.h"
#include "native/jni/class_directory.h"
#include "native/runtime/outcome.h"
#include "native/runtime/request.h"

/// Between Java's `Launch` and `Outcome` and the runtime's own.
namespace kernlift::jni {

struct LaunchRequest : runtime::Request {
  bool is_explicit = false;
};

/// The result of `Launch.encode`. It has no scalars and no buffers yet.
LaunchRequest ReadRequest(JNIEnv* env, jintArray encoded);

/// Calls the gate of a `Launch`.
bool MayStart(JNIEnv* env, jobject launch, int32_t pass);

/// The device at this place in the list.
const driver::Device& DeviceAt(jint index);
/// Its limits; for a negative index, those of a typical GPU.
DeviceLimits LimitsAt(jint index);

/// Fills a fresh Java `Outcome`. `classes` may be null unless there is a fault.
void WriteOutcome(JNIEnv* env, const runtime::Outcome& outcome, const ClassDirectory* classes,
                  jobject target);

}  // namespace kernlift::jni
