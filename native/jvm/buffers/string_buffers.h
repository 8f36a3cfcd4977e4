#pragma once

#include <memory>
#include <string>

#include "native/jvm/objects/snapshot.h"
#include "native/runtime/memory/host_buffer.h"

/// Strings as buffers of chars, however the JVM stores them. They are only read.
namespace kernlift::jvm {

/// The node's string, or all of them end to end. It must not outlive the snapshot.
std::unique_ptr<runtime::HostBuffer> BufferOfStrings(const Snapshot& snapshot, NodeId node);
/// It must not outlive the text.
std::unique_ptr<runtime::HostBuffer> BufferOfText(const std::u16string& text);

}  // namespace kernlift::jvm
