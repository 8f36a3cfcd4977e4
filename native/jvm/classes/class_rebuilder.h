#pragma once

#include <jvmti.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "translator/classfile/class_file.h"

/// Puts class files together from JVMTI's answers, which are exactly the code that the JVM runs. JVMTI shows
/// no annotations, bootstrap methods or exception tables. Rebuilding needs a linked class, and the
/// capabilities to get bytecodes, constant pools, line numbers and source files.
namespace kernlift::jvm {

/// As the class's own constants spell it.
std::optional<std::string> InternalNameOf(jvmtiEnv* tool, jclass type);

/// Every method's instructions. The result is for comparing, and must not be translated.
std::optional<std::vector<uint8_t>> RebuildInstructions(jvmtiEnv* tool, JNIEnv* env, jclass type);

/// A class file to translate, with the annotations of `annotated`. A method that needs a missing table is
/// written as native, and so is refused rather than translated without it.
std::optional<std::vector<uint8_t>> RebuildClass(jvmtiEnv* tool, JNIEnv* env, jclass type,
                                                 const classfile::ClassFile& annotated);

}  // namespace kernlift::jvm
