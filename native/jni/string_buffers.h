#pragma once

#include <memory>
#include <string>

#include "native/jni/snapshot.h"
#include "native/runtime/host_buffer.h"

/// Strings as buffers of chars, however the JVM stores them. They are only read.
namespace kernlift::jni {

/// The node's string, or all of them end to end. It must not outlive the snapshot.
std::unique_ptr<runtime::HostBuffer> BufferOfStrings(const Snapshot& snapshot, NodeId node);
/// It must not outlive the text.
std::unique_ptr<runtime::HostBuffer> BufferOfText(const std::u16string& text);

}  // namespace kernlift::jni
