#pragma once

#include <jni.h>

#include <cstddef>

namespace kernlift::jni {

/// Calls `Pinning.admit` for an array of this size. Whatever that throws counts as a no.
bool AdmitPin(JNIEnv* env, size_t bytes) noexcept;

}  // namespace kernlift::jni
