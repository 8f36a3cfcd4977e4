#pragma once

#include <jni.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "translator/types/host.h"

namespace kernlift::jvm {

/// A class file for the code that the JVM runs, got through JVMTI, which needs no agent. The class is left as
/// it was. `file` is what its loader has under its name. That serves where it has the JVM's instructions and
/// the JVM gives no class file that does, or where the JVM will not say. The class should be linked.
std::optional<std::vector<uint8_t>> LoadedClassBytes(JNIEnv* env, jclass type,
                                                     const std::optional<std::vector<uint8_t>>& file);

/// Whether the JVM has JVMTI.
bool HasToolInterface(JNIEnv* env);

/// A hash of the object's identity. JVMTI gives it in a third of the time that a call of Java takes.
int32_t IdentityHashOf(JNIEnv* env, jobject object);

/// Whether the class's initialiser has ended well or badly. Nothing if it has not ended. A JVM without JVMTI
/// cannot tell, so there every class counts as initialised.
std::optional<ClassState> SettledStateOf(JNIEnv* env, jclass type);

}  // namespace kernlift::jvm
