#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace kernlift::lower {

inline constexpr std::string_view kStandIns = "dev/kernlift/internal/standin/StandIns";
inline constexpr std::string_view kStringStandIns = "dev/kernlift/internal/standin/StringStandIns";
inline constexpr std::string_view kStandInPackage = "dev/kernlift/internal/standin/";

inline bool IsStandInClass(std::string_view name) { return name.starts_with(kStandInPackage); }

/// Whether the class belongs to the JDK, to a language's run-time library or to Kernlift's API, whose lines
/// mean nothing to a user.
bool IsLibraryClass(std::string_view name);
/// `Kernel` itself, or one of the classes that it extends for its ids, maths and atomics.
bool IsKernelClass(std::string_view name);

enum class Author : uint8_t {
  kUser,
  kThirdParty,  ///< Its package starts with a domain name, such as `org.apache`, that is not the user's.
  kPlatform,    ///< As `IsLibraryClass`.
};

/// Tells whose code a class is. Names may be spelt with slashes or with dots.
class Authors {
 public:
  /// Notes a class that is known to be the user's.
  void Adopt(std::string_view name);
  Author Of(std::string_view name) const;

 private:
  std::set<std::string> domains_{"dev/kernlift"};
};

}  // namespace kernlift::lower
