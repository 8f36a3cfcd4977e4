#pragma once

#include <cstdint>
#include <optional>

#include "translator/emit/faults.h"
#include "translator/emit/helpers.h"
#include "translator/emit/interface.h"
#include "translator/emit/listing.h"
#include "translator/emit/operations.h"
#include "translator/emit/usage.h"
#include "translator/ir/ir.h"

namespace kernlift::emit {

/// What the functions of one program share while they are written.
struct Unit {
  const ir::Module& module;
  const Usage& usage;
  const Interface& interface;
  Operations& operations;
  Helpers& helpers;
  Faults& faults;
  /// The function for one barrier region, if the kernel has been split into barrier regions.
  std::optional<ir::FunctionId> region;
};

/// Appends the definition of a reducible function.
void WriteFunction(const Unit& unit, ir::FunctionId function, Listing& listing);

}  // namespace kernlift::emit
