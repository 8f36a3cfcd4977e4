#pragma once

#include "native/jvm/launch/kernel_class.h"
#include "native/runtime/base/outcome.h"

namespace kernlift::jvm {

/// Reads a kernel object for a launch, translating it if its shape is new. Null if `outcome` refuses it.
std::unique_ptr<Reading> ReadKernel(JNIEnv* env, KernelClass& type, jobject kernel,
                                    runtime::Outcome& outcome);

}  // namespace kernlift::jvm
