#pragma once

#include <jni.h>

#include <cstddef>
#include <memory>

/// What Java's `Heap` and `Pinning` allow for a primitive array of so many bytes. Whatever they throw is a
/// no.
namespace kernlift::jni {

/// As `HostBuffer::AskToPin`.
bool AdmitPin(JNIEnv* env, size_t bytes) noexcept;

/// As `HostBuffer::LendForLong`. The reference to the array must outlast the result. Where that is
/// a loan, G1 has pinned only the array's regions, and so other JNI calls can go on.
std::shared_ptr<std::byte> LendLargeArray(JNIEnv* env, jobject array, size_t bytes) noexcept;

}  // namespace kernlift::jni
