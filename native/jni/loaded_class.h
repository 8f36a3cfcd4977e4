#pragma once

#include <jni.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "translator/api/host.h"

namespace kernlift::jni {

/// A class file for the code that the JVM has loaded, got through JVMTI, which needs no agent. The class is
/// left as it was. Nothing where the JVM has no JVMTI or will not say.
std::optional<std::vector<uint8_t>> LoadedClassBytes(JNIEnv* env, jclass type);

/// Whether the class's initialiser has ended well or badly. Nothing if it has not ended. A JVM without JVMTI
/// cannot tell, so there every class counts as initialised.
std::optional<ClassState> SettledStateOf(JNIEnv* env, jclass type);

}  // namespace kernlift::jni
