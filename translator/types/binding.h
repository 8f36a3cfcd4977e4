#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "translator/support/diagnostic.h"
#include "translator/types/printing.h"
#include "translator/types/shape.h"

/// How the values of a live kernel object become the arguments of its translated program.
namespace kernlift {

struct ScalarArgument {
  std::string name;  ///< As the user would write it: `n`, `scene.width`, `a.length`.
  Primitive type = Primitive::kInt;
  ScalarSource source;
  bool is_volatile = false;
};

struct BufferArgument {
  std::string name;
  Primitive element = Primitive::kInt;
  BufferSource source;
  bool may_write = false;  ///< In any launch; `LaunchPlan::buffers` is more exact.
  /// Its elements are volatile, so whoever sees a new value there must see the stores that came before it.
  bool is_volatile = false;
  /// It `is_volatile`, or is a plain array that the kernel reads as volatile, as through a `VarHandle`.
  bool holds_flags = false;
  /// An item may read it after an update, or after a read of what another item may have updated.
  bool is_read_late = false;
  bool is_seed = false;  ///< It is the state of `Random`s, by which no thread announces anything.
};

/// What the runtime must read from a kernel object to launch it.
struct Binding {
  Shape shape;
  std::vector<ScalarArgument> scalars;
  std::vector<BufferArgument> buffers;
  /// The kernel class asks for relaxed arithmetic, whatever the options say.
  bool fast_math = false;
  bool reorder = false;  ///< Likewise for sums in any order.
  /// It runs the bytecode of `StrictMath`, whose bits rule out relaxed arithmetic, whoever asks for that.
  bool is_strict = false;
  bool has_sizes = false;              ///< Some scalars stand for size elements.
  bool reads_volatile_fields = false;  ///< As scalars or references.
  bool reads_volatile_references = false;
  bool updates_shared = false;  ///< It may update an atomic or a volatile field that Java's threads can see.
  bool reads_fields_late = false;  ///< As in `BufferArgument::is_read_late`.
  /// A work item may read something volatile after another such read, an update or a barrier.
  bool orders_reads = false;
  /// Why a launch of several passes must run in Java.
  std::optional<Diagnostic> obstacle_to_passes;
  /// A work item may stop with a fault that `Fault::IsStop`, or log what the host cannot print. The launch
  /// must then leave no trace.
  bool may_restart = false;
  /// For each fault site at which a work item gives up, why the launch must then run in Java.
  std::map<int32_t, Diagnostic> bailouts;
  PrintLog printing;
  /// Mistakes in the kernel that do not keep it from running. They apply to launches of several work items.
  Diagnostics warnings;
};

}  // namespace kernlift
