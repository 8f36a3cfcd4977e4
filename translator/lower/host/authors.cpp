#include "translator/lower/host/authors.h"

#include <algorithm>
#include <array>

namespace kernlift::lower {
namespace {

std::string WithSlashes(std::string_view name) {
  std::string spelt(name);
  std::ranges::replace(spelt, '.', '/');
  return spelt;
}

/// The first two parts of the class's package if they are a reversed domain name, and else nothing.
std::string DomainOf(const std::string& name) {
  constexpr auto kGeneric = std::to_array<std::string_view>({"com", "dev", "edu", "gov", "net", "org"});
  const size_t first = name.find('/');
  const size_t second = first == std::string::npos ? first : name.find('/', first + 1);
  const bool is_domain = first == 2 || std::ranges::count(kGeneric, name.substr(0, first)) > 0;
  return is_domain && second != std::string::npos ? name.substr(0, second) : "";
}

}  // namespace

bool IsKernelClass(std::string_view name) {
  return name.starts_with("com/aparapi/Kernel") || name.starts_with("com/amd/aparapi/Kernel");
}

bool IsLibraryClass(std::string_view name) {
  return IsKernelClass(name) || IsStandInClass(name) ||
         std::ranges::any_of(std::array{"java/", "javax/", "jdk/", "sun/", "kotlin/", "scala/"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

void Authors::Adopt(std::string_view name) { domains_.insert(DomainOf(WithSlashes(name))); }

Author Authors::Of(std::string_view name) const {
  const std::string spelt = WithSlashes(name);
  if (IsLibraryClass(spelt)) return Author::kPlatform;
  const std::string domain = DomainOf(spelt);
  return domain.empty() || domains_.contains(domain) ? Author::kUser : Author::kThirdParty;
}

}  // namespace kernlift::lower
