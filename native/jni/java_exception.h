#pragma once

#include <jni.h>

#include "native/jni/class_directory.h"
#include "translator/types/fault.h"

namespace kernlift::jni {

/// Constructs the exception that the recipe describes, with its causes and those that it suppressed. If its
/// constructor throws, that is the result, as it would be in Java.
jthrowable NewException(JNIEnv* env, const ExceptionRecipe& recipe, const ClassDirectory& classes);

}  // namespace kernlift::jni
