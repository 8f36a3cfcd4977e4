#pragma once

#include <jvmti.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace kernlift::jni {

/// Puts a class file together from JVMTI's answers, for a hidden class such as a lambda's, which cannot be
/// retransformed. JVMTI shows no annotations, bootstrap methods or exception tables. A method that has
/// handlers is therefore written as native, and so is refused rather than translated without them. Needs: the
/// capabilities to get bytecodes and constant pools.
std::optional<std::vector<uint8_t>> RebuildClass(jvmtiEnv* tool, JNIEnv* env, jclass type);

}  // namespace kernlift::jni
