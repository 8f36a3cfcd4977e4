#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "translator/support/diagnostic.h"
#include "translator/support/primitive.h"
#include "translator/types/shape.h"

namespace kernlift {

/// What the first work item to fault leaves on the device. The generated code declares the same layout.
struct FaultRecord {
  static constexpr size_t kMaxValues = 128;  ///< For an exception with all that it may have suppressed.
  static constexpr size_t kMaxCalls = 64;

  int32_t site;                 ///< 0 until an item claims the record; then its fault site plus one.
  int32_t location;             ///< Where, within its function.
  std::array<int32_t, 3> item;  ///< The user's global ids.
  int32_t call_count;
  std::array<uint64_t, kMaxValues> values;  ///< As in `LaunchFacts::scalars`.
  std::array<int32_t, kMaxCalls> calls;     ///< The locations of the calls that led there, innermost first.
};

/// Literal text (modified UTF-8), a primitive value that is printed as Java prints it, or a step towards text
/// that only the host has.
struct TextPiece {
  enum class Role : uint8_t {
    kPrinted,
    kHostString,  ///< The string of `node`. For a table, the value is its row.
    kReceiver,    ///< Starts the pieces of the string on which the matching `kCall` is made.
    kArgument,    ///< An int for that call.
    /// `text` is the name and descriptor of a method of `String`. The pieces since the `kReceiver` stand for
    /// its result, or for the message of what it throws.
    kCall,
  };

  bool IsLiteral() const { return role == Role::kPrinted && !type; }

  std::string text;
  std::optional<Primitive> type;
  uint64_t bits = 0;  ///< Filled in by `Program::Describe`.
  Role role = Role::kPrinted;
  NodeId node = kNo<NodeId>;

  auto operator<=>(const TextPiece&) const = default;
};

/// An exception that is given to the constructor of another, or that another has suppressed.
struct ExceptionCause {
  std::string class_name;
  std::string constructor;
  std::vector<Frame> stack;  ///< `Program::Describe` completes it with the outermost exception's frames.
  size_t own_frames = 0;     ///< How many of those, innermost first, it leaves out.
  /// The number of the exception that suppressed it. A recipe's own is 0, and the others count on in the
  /// order of its arguments.
  std::optional<size_t> suppressed_by;

  auto operator<=>(const ExceptionCause&) const = default;
};

/// An argument of an exception's constructor. A primitive parameter has one piece, its value. A reference
/// parameter is the string that the pieces spell, null, or a cause.
struct ExceptionArgument {
  std::vector<TextPiece> pieces;
  bool is_null = false;
  /// Then the arguments of its own constructor follow this one in the list.
  std::optional<ExceptionCause> cause;

  auto operator<=>(const ExceptionArgument&) const = default;
};

/// How to make an exception on the host.
struct ExceptionRecipe {
  /// In the place of a constructor: nothing is thrown, and the item stops for the class to be initialised.
  static constexpr const char* kInitialiser = "<clinit>";
  /// Likewise, but the item stops in a loop that may wait for the volatile or atomic `class_name` to change.
  static constexpr const char* kWait = "<wait>";
  /// Likewise, but the item has filled a recursion's stack, whose limit `class_name` describes.
  static constexpr const char* kTooDeep = "<deep>";
  /// The class of what a tail call throws at its limit of depth.
  static constexpr const char* kOverflow = "java/lang/StackOverflowError";

  bool AwaitsClass() const { return constructor == kInitialiser; }
  bool AwaitsThread() const { return constructor == kWait; }
  /// Whether the item gives up, so that the launch must start again in Java.
  bool BailsOut() const { return AwaitsThread() || constructor == kTooDeep; }

  std::string class_name;
  std::string constructor;  ///< Its descriptor.
  /// After the constructor's come the exceptions that may have been suppressed. Each is given as a cause is,
  /// with one boolean piece that tells whether it was.
  std::vector<ExceptionArgument> arguments;

  auto operator<=>(const ExceptionRecipe&) const = default;
};

/// The exception that Java would have thrown.
struct Fault {
  bool IsStop() const { return uninitialised_class || bailout != nullptr; }

  ExceptionRecipe exception;
  std::vector<Frame> stack;  ///< Innermost first, ending in `run()`.
  std::array<int32_t, 3> item{};
  /// If set, nothing was thrown: the item came to a class that Java would initialise there. The host does
  /// that, and starts the launch again.
  std::optional<std::string> uninitialised_class;
  /// The item may have stored something before that, which the initialiser would have to see.
  bool follows_stores = false;
  /// If set, nothing was thrown: the item gave up, and this is its entry in `Binding::bailouts`.
  const Diagnostic* bailout = nullptr;
};

}  // namespace kernlift
