#pragma once

#include <jni.h>

#include <memory>

#include "native/jvm/objects/snapshot.h"
#include "native/runtime/memory/host_buffer.h"

namespace kernlift::jvm {

/// The host's side of each of the binding's buffers. They read and write the snapshot's objects, and must not
/// outlive it.
runtime::HostBuffers BuffersOf(const Snapshot& snapshot);

/// A one-dimensional primitive array as a buffer, or null for any other object.
std::unique_ptr<runtime::HostBuffer> BufferOf(JNIEnv* env, jobject array);
/// Such arrays end to end. Needs: at least one, all of one type. The table must outlive the buffer.
std::unique_ptr<runtime::HostBuffer> BufferOf(JNIEnv* env, const Snapshot::Table& table);

}  // namespace kernlift::jvm
