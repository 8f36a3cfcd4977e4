#pragma once

#include <optional>
#include <string>
#include <string_view>

/// What is known of the parts of the JDK that a device cannot run.
namespace kernlift::lower {

/// Refuses a method that can only work on the host, with a remedy that fits it.
void RefuseHostOnly(const std::string& owner, const std::string& method);

/// What to use in the place of a class that runs only in part. Its name is spelt with dots.
std::optional<std::string_view> ReplacementFor(std::string_view class_name);

}  // namespace kernlift::lower
