#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "translator/support/invariant.h"

namespace kernlift {

/// A stable number, shown as `KL123`. 1xx: translation. 2xx: finding devices. 3xx: building and running on
/// one. 4xx: settings and the Java side. Each area declares its constants in a `codes.h`; docs/diagnostics.md
/// lists all.
enum class Code : uint16_t {};

enum class Stage : uint8_t { kSettings, kDiscovery, kTranslation, kCapability, kBuild, kTransfer, kLaunch };

/// One line of Java, as in a stack trace.
struct Frame {
  std::string class_name;  ///< Binary name with dots.
  std::string method;
  std::string file;  ///< Empty where the class file does not say.
  int line = 0;      ///< 0 where the class file does not say.
  /// For code that its compiler inlined or copied, the place that the JVM's stack traces give instead, whose
  /// line may be past the end of the file. They have no frame for a function that `is_inlined`.
  std::string traced_class;
  std::string traced_file;
  int traced_line = 0;
  bool is_inlined = false;

  auto operator<=>(const Frame&) const = default;
};

/// What went wrong, where, and what to do about it. All text is UTF-8.
struct Diagnostic {
  Code code{};
  Stage stage = Stage::kTranslation;
  std::string cause;
  std::string remedy;
  std::vector<Frame> path;  ///< Innermost first, ending in `run()`. Empty when no Java line is to blame.
  std::string device;       ///< The device with its driver and versions. Empty when none is involved.
  std::string log;          ///< A driver's or the dynamic linker's own words.
  std::string source_file;  ///< Where the generated source was saved, after a failed build.
};

using Diagnostics = std::vector<Diagnostic>;

/// A path of calls as the JVM would put it in an exception.
std::vector<Frame> AsStackTrace(std::vector<Frame> path);

/// `Tree.depth(Tree.java:41)`.
std::string ToString(const Frame& frame);
/// The diagnostic as a compiler would print it, on several lines.
std::string ToString(const Diagnostic& diagnostic);

/// A value, or the one or more diagnostics that stand in its place.
template <typename T = std::monostate>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : state_(std::move(value)) {}
  Result(Diagnostic error) : state_(Diagnostics{std::move(error)}) {}
  Result(Diagnostics errors) : state_(std::move(errors)) { KL_INVARIANT(!this->errors().empty()); }

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<0>(state_); }
  const T& operator*() const { return std::get<0>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Diagnostics& errors() const { return std::get<1>(state_); }

 private:
  std::variant<T, Diagnostics> state_;
};

}  // namespace kernlift
