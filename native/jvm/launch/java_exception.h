#pragma once

#include <jni.h>

#include "native/jvm/classes/class_directory.h"
#include "translator/types/fault.h"

namespace kernlift::jvm {

/// Constructs the exception that the recipe describes, with its causes and those that it suppressed. If its
/// constructor throws, that is the result, as it would be in Java.
jthrowable NewException(JNIEnv* env, const ExceptionRecipe& recipe, const ClassDirectory& classes);

}  // namespace kernlift::jvm
