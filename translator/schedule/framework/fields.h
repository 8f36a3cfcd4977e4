#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kernlift::schedule {

class SyntaxError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Prints or parses the data of a step, as in `loop=3 whole rows=[{memory=1} {memory=2}]`. A type lists its
/// fields once, in a method `Visit(Fields&)`, and that serves both directions. A field that is false, zero or
/// empty is left out.
class Fields {
 public:
  /// To print.
  Fields() = default;
  /// To parse. The methods then throw `SyntaxError`.
  explicit Fields(std::string_view text) : is_parsing_(true), rest_(text) {}

  Fields& operator()(std::string_view name, bool& flag);
  template <typename T>
  Fields& operator()(std::string_view name, T& value) {
    if ((is_parsing_ || !IsZero(value)) && Has(std::string(name) + "=", true)) {
      Value(value);
    } else {
      value = T();
    }
    return *this;
  }

  /// What was printed; or else nothing, once all has been parsed.
  std::string Finish();

 private:
  template <typename T>
  static bool IsZero(const T& value) {
    if constexpr (std::is_scalar_v<T>) return value == T();
    if constexpr (requires { value.empty(); }) return value.empty();
    if constexpr (requires { value.has_value(); }) return !value.has_value();
    return false;
  }

  template <typename T>
  void Value(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(Number(static_cast<int64_t>(value)));
    } else if constexpr (requires { value.has_value(); }) {
      Value(value ? *value : value.emplace());
    } else if constexpr (requires { value.size(); }) {
      Expect("[");
      size_t count = 0;
      for (; !Has("]", count == value.size()); ++count) {
        if constexpr (requires { value.resize(1); }) {
          if (count == value.size()) value.resize(count + 1);
        }
        if (count == value.size()) Expect("]");
        Value(value[count]);
      }
    } else {
      Expect("{");
      value.Visit(*this);
      Expect("}");
    }
  }
  /// As a row of digits.
  void Value(std::vector<bool>& bits);

  /// Prints the token if `is_present`, or takes it from the text if it comes next. Says which it was.
  bool Has(std::string_view token, bool is_present);
  void Expect(std::string_view token);
  int64_t Number(int64_t printed);
  /// Prints the word, or takes the next from the text.
  std::string Word(std::string printed);
  std::string_view NextWord() const;

  bool is_parsing_ = false;
  std::string_view rest_;
  std::string text_;
};

}  // namespace kernlift::schedule
