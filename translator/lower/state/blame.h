#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/lower/host/authors.h"
#include "translator/support/diagnostic.h"

namespace kernlift::lower {

/// A method as the user's source names it: `List.add()`, `new Random()`. The names are in UTF-8, with dots.
std::string DescribeMethod(std::string_view class_name, std::string_view method);

/// Rewrites a refusal whose path starts in a library, so that it starts at the user's line and leads with the
/// call there. The library's own reason follows. Any other refusal is left alone.
///
/// `written` is the method that the user's line names, which may be one that the library's class overrides.
Diagnostic BlameUsersCall(Diagnostic refusal, const Authors& authors,
                          const std::optional<Frame>& written = {});

}  // namespace kernlift::lower
