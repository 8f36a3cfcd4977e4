#pragma once

#include <jni.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace kernlift::jni {

/// A class file for the code that the JVM has loaded, got through JVMTI, which needs no agent. The class is
/// left as it was. Nothing where the JVM has no JVMTI or will not say.
std::optional<std::vector<uint8_t>> LoadedClassBytes(JNIEnv* env, jclass type);

}  // namespace kernlift::jni
