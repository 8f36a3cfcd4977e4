#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "translator/types/regions.h"

namespace kernlift {

/// A field, by the class that declares it. Here and in `Host`, names are spelt as in class files
/// (`java/lang/Math`, `[F`), in the JVM's modified UTF-8.
struct FieldName {
  std::string owner;
  std::string name;
  std::string descriptor;

  auto operator<=>(const FieldName&) const = default;
};

/// An object of the program being translated. Two ids are equal exactly when the objects are the same.
enum class ObjectId : uint32_t { kNull };

/// How far a class's static initialiser has come, as the asking thread sees it.
enum class ClassState : uint8_t {
  kUninitialised,  ///< It has not started, or another thread is running it.
  kInitialising,   ///< This thread is running it, and so may use the class as it stands.
  kInitialised,
  kFailed,
};

/// What the translator may ask of the program that holds the kernel. It only ever reads.
class Host {
 public:
  virtual ~Host() = default;

  /// The class file of a class that the kernel's code names or that `ClassOf` has returned.
  virtual std::optional<std::vector<uint8_t>> ClassBytes(const std::string& name) = 0;
  /// Says that the declaration of `user`, or a method of it that is being translated, names these classes.
  /// It comes before the questions that follow from that.
  virtual void NoteUses(const std::string& /*user*/, const std::vector<std::string>& /*names*/) {}
  /// Asking does not initialise the class.
  virtual ClassState StateOf(const std::string& name) = 0;

  virtual ObjectId Kernel() = 0;
  virtual std::string ClassOf(ObjectId object) = 0;
  /// The value of a reference field; `kNull` as the holder reads a static field, initialising its class.
  /// Nothing if that class cannot be initialised.
  virtual std::optional<ObjectId> ReadReference(ObjectId holder, const FieldName& field) = 0;
  /// The bits of a final primitive field (see `LaunchFacts::scalars`), with a holder as above. Nothing where
  /// the value is not settled, and so must be passed at launch.
  virtual std::optional<uint64_t> ReadConstant(ObjectId holder, const FieldName& field) = 0;
  virtual int32_t LengthOf(ObjectId array) = 0;
  virtual ObjectId ElementOf(ObjectId array, int32_t index) = 0;
  /// The characters of a `java.lang.String`. Nothing if they are not known, or are more than `limit`.
  virtual std::optional<std::string> TextOf(ObjectId string, int32_t limit) = 0;
  /// The memory behind a direct buffer or a native segment.
  virtual Extent ExtentOf(ObjectId /*view*/) { return {}; }
};

}  // namespace kernlift
