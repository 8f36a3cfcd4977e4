#pragma once

#include <string>

#include "translator/classfile/class_library.h"
#include "translator/types/host.h"

/// What lowering knows of the host's lambdas, and of the kernels that `Parallel` puts round them.
namespace kernlift::lower {

/// Its static methods are `isOnDevice`, and some that mean what `Kernel`'s of the same name do.
inline constexpr std::string_view kLoopClass = "dev/kernlift/internal/parallel/Loop";

/// A field as the user's source names it. A captured variable has its name where the class file gives it, and
/// else its number. Empty for what adds nothing to a name: a captured `this`, and the functions of a loop.
std::string SourceNameOf(const FieldName& field, classfile::ClassLibrary& classes);

/// The class that the user wrote the kernel's code in: for a kernel of `Parallel`, the class of its body, or
/// the one that holds that lambda if it can be read.
std::string SourceClassOf(Host& host, classfile::ClassLibrary& classes);

}  // namespace kernlift::lower
