#pragma once

#include <jni.h>

#include "native/driver/device.h"
#include "native/jvm/classes/class_directory.h"
#include "native/runtime/base/outcome.h"
#include "native/runtime/launch/request.h"

/// Between Java's `Launch` and `Outcome` and the runtime's own.
namespace kernlift::jvm {

struct LaunchRequest : runtime::Request {
  bool is_explicit = false;
};

/// Sets what the result of `Launch.encode` says. Leaves the scalars and buffers alone, and clears what
/// served an earlier launch only.
void ReadRequest(JNIEnv* env, jintArray encoded, LaunchRequest& request);

/// Calls the gate of a `Launch`.
bool MayStart(JNIEnv* env, jobject launch, int32_t pass);
/// The launch's `firstPass`.
int32_t FirstPassOf(JNIEnv* env, jobject launch);
void SetFirstPass(JNIEnv* env, jobject launch, int32_t pass);

/// In place of a device's index: the launch is only to warm up the Java code, and does nothing.
constexpr jint kDummyDevice = -2;

/// The device at this place in the list.
const driver::Device& DeviceAt(jint index);
/// Its limits; for a negative index, those of a typical GPU.
Target TargetAt(jint index);

/// Fills a fresh Java `Outcome`. `classes` may be null unless there is a fault.
void WriteOutcome(JNIEnv* env, const runtime::Outcome& outcome, const ClassDirectory* classes,
                  jobject target);
/// The same for a new one. Null for a launch that was done with nothing to report.
jobject NewOutcome(JNIEnv* env, const runtime::Outcome& outcome, const ClassDirectory* classes);

}  // namespace kernlift::jvm
