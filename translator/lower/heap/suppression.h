#pragma once

#include "translator/lower/heap/spelling.h"

/// An exception on a device is a value, and `addSuppressed` changes one. So where a kernel needs it, each has
/// an identity among its fields: a serial number, the list of those that it has suppressed, and its causes. A
/// change is then made to every copy with that number that the method's variables hold.
namespace kernlift::lower {

/// Appends the identity of a new exception to its fields, if exceptions have one.
void AppendIdentity(Scope& scope, const Data& causes, Data& fields);
/// Java's `==` of two exceptions of one sort.
ir::ValueId AreSameException(Scope& scope, const Object& left, const Object& right);
/// Whether any of them is or holds an exception that the kernel made.
bool HoldsException(const Scope& scope, std::span<const Datum> data);

/// One call of `addSuppressed`. It does nothing where either exception is null or they are the same.
class Suppression {
 public:
  /// Java's `==`.
  using Comparison = ir::ValueId (*)(Scope& scope, const Datum& left, const Datum& right);

  /// Refuses a call whose effect could miss a copy of `primary`: one that the method's caller has, through
  /// `arguments`, or one in a field or array.
  Suppression(Scope& scope, Datum primary, Datum added, const Data& arguments, Comparison same);

  /// Changes the copies of the primary exception in `holder`, and says whether there may be any.
  bool ApplyTo(Datum& holder) const;

 private:
  Scope& scope_;
  Datum primary_;
  Datum added_;
  ir::ValueId happens_ = kNo<ir::ValueId>;
};

/// The arguments of the exception's constructor, and then all that it and its causes may have suppressed.
Spelling SpellWithSuppressed(Scope& scope, const Object& exception);

}  // namespace kernlift::lower
