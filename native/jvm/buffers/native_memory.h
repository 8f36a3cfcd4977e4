#pragma once

#include <jni.h>

#include <memory>
#include <span>

#include "native/jvm/objects/views.h"
#include "native/runtime/memory/host_buffer.h"

namespace kernlift::jvm {

/// Some bytes of a region, whose views have been arranged. It is known by its addresses, since many objects
/// can stand for the same memory, and it keeps the views alive. It leaves out a view whose arena has been
/// closed, and never stores through one that is read-only.
std::unique_ptr<runtime::HostBuffer> BufferOfViews(std::span<const View> views, Span bytes,
                                                   size_t element_bytes);

}  // namespace kernlift::jvm
