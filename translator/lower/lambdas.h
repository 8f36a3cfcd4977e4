#pragma once

#include <optional>
#include <string>

#include "translator/api/host.h"
#include "translator/classfile/class_library.h"

/// What lowering knows of the host's lambdas, and of the kernels that `Parallel` puts round them.
namespace kernlift::lower {

/// The class whose static methods `getGlobalId` and `isOnDevice` those kernels call.
inline constexpr std::string_view kLoopClass = "dev/kernlift/internal/parallel/Loop";

/// A field as the user's source names it. A captured variable has its name where the class file gives it, and
/// else its number. Empty for what adds nothing to a name: a captured `this`, and the functions of a loop.
std::string SourceNameOf(const FieldName& field, classfile::ClassLibrary& classes);

/// The class that holds the source of a lambda's class; any other class is its own.
std::string EnclosingClassOf(const std::string& class_name);

/// The class of the function that a kernel of `Parallel` calls for each index; nothing for another kernel.
std::optional<std::string> BodyClassOf(Host& host, classfile::ClassLibrary& classes);

}  // namespace kernlift::lower
