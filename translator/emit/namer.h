#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace kernlift::emit {

/// Turns hints in any script into identifiers that are unique, ASCII and short.
///
/// No list of a driver's keywords, built-ins and macros is complete, so safety comes from shape: a name
/// starts with a lower-case letter and ends in its only trailing underscore (`local_`, `sum2_`), or is `t`
/// and a number. The emitter's own names start with `kl_` and never end in an underscore.
class Namer {
 public:
  static constexpr size_t kMaxStem = 32;

  Namer() = default;
  /// For a scope inside `outer`, which must outlive it and give no more names.
  explicit Namer(const Namer* outer) : outer_(outer) {}

  std::string Name(std::string_view hint);

 private:
  bool IsTaken(const std::string& name) const;

  const Namer* outer_ = nullptr;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> counts_;
};

}  // namespace kernlift::emit
