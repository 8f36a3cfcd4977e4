#pragma once

#include <jni.h>

namespace kernlift::jni {

/// Gives the runtime Java's threads for its work in the background.
void ProvideBackground(JavaVM* vm);

}  // namespace kernlift::jni
