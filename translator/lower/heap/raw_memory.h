#pragma once

#include <vector>

#include "translator/lower/heap/host_objects.h"

/// Primitives at any byte of an array or of native memory, in either byte order. One that is exactly an
/// element of the device's memory is an ordinary load or store, and any other is made of several. All checks
/// come before these functions.
namespace kernlift::lower {

struct RawAddress {
  /// An int or a long that counts so many bytes.
  struct Term {
    ir::ValueId value{};
    int scale = 1;
  };

  Object memory;            ///< An array of primitives, or a host's view, which stands for its region.
  std::vector<Term> terms;  ///< They add up to the offset in bytes.
  int alignment = 1;        ///< A power of two that is known to divide that offset.
  ir::ValueId is_big_endian{};
};

Datum LoadRaw(Scope& scope, const RawAddress& address, Primitive type);
void StoreRaw(Scope& scope, const RawAddress& address, Primitive type, ir::ValueId value);

/// The largest power of two, up to the widest access, that the current function shows an integer to be a
/// multiple of.
int KnownAlignment(Coder& code, ir::ValueId value);

}  // namespace kernlift::lower
