#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "translator/ir/op.h"
#include "translator/support/diagnostic.h"
#include "translator/support/ids.h"
#include "translator/support/primitive.h"
#include "translator/support/small_vector.h"
#include "translator/types/fault.h"

/// Typed SSA over a control-flow graph. Blocks take parameters in place of phis.
namespace kernlift::ir {

enum class ValueId : uint32_t {};
enum class BlockId : uint32_t {};
enum class FunctionId : uint32_t {};
enum class MemoryId : uint32_t {};
enum class ScalarId : uint32_t {};
enum class SiteId : uint32_t {};
enum class LocationId : uint32_t {};
enum class SymbolId : uint32_t {};

inline constexpr BlockId kEntryBlock{0};
inline constexpr FunctionId kKernelFunction{0};

/// How far a module has come. Each form allows its own operations.
enum class Form : uint8_t {
  kObjects,    ///< Fresh from bytecode: references, fields and unresolved calls.
  kSlots,      ///< Objects are scalars and memories; those made in the kernel still need slots.
  kScalar,     ///< No refs. What analyses and scheduling start from.
  kScheduled,  ///< One variant, maybe with vectors. The user's ids and sizes are gone; every memory is sized.
};

enum class Kind : uint8_t { kBool, kI32, kI64, kF32, kF64, kRef };

struct Type {
  Kind kind = Kind::kI32;
  uint8_t lanes = 1;  ///< 1, 2, 4, 8 or 16.

  bool IsInteger() const { return kind == Kind::kI32 || kind == Kind::kI64; }
  bool IsFloat() const { return kind == Kind::kF32 || kind == Kind::kF64; }
  auto operator<=>(const Type&) const = default;
};

inline constexpr Type kBool{Kind::kBool};
inline constexpr Type kI32{Kind::kI32};
inline constexpr Type kI64{Kind::kI64};
inline constexpr Type kF32{Kind::kF32};
inline constexpr Type kF64{Kind::kF64};
inline constexpr Type kRef{Kind::kRef};

/// The type that the JVM computes with for values of `primitive`.
constexpr Type TypeOf(Primitive primitive) {
  switch (primitive) {
    case Primitive::kLong: return kI64;
    case Primitive::kFloat: return kF32;
    case Primitive::kDouble: return kF64;
    default: return kI32;
  }
}

struct Value {
  Type type;
  std::string name;  ///< A hint for the namer, in any script; often empty.
};

using Operands = SmallVector<ValueId, 3>;

struct Instruction {
  Op op = Op::kConstant;
  Operands operands;
  SmallVector<ValueId, 1> results;
  int64_t immediate = 0;
  AtomicOp atomic = AtomicOp::kAdd;
  LocationId location = kNo<LocationId>;

  ValueId result() const { return results.at(0); }
  /// The immediate as the id or enumerator that it stands for.
  template <typename T>
  T As() const {
    return static_cast<T>(immediate);
  }
};

struct Edge {
  BlockId target{};
  std::vector<ValueId> arguments;
};

enum class Exit : uint8_t {
  kNone,  ///< The block is still being built.
  kJump,
  kBranch,       ///< Takes edge 0 when its operand is true, else edge 1.
  kReturn,       ///< The operands are the function's results.
  kThrow,        ///< Only in `Form::kObjects`. Later a throw is a check that always fails.
  kUnreachable,  ///< No work item gets here.
};

/// A hint to the driver, on a loop's header.
struct Unroll {
  static constexpr uint16_t kUnspecified = 0;
  static constexpr uint16_t kFully = UINT16_MAX;
};

struct Terminator {
  Exit exit = Exit::kNone;
  std::vector<ValueId> operands;
  std::vector<Edge> edges;
  LocationId location = kNo<LocationId>;
};

struct Block {
  std::vector<ValueId> parameters;
  std::vector<Instruction> instructions;
  Terminator terminator;
  uint16_t unroll = Unroll::kUnspecified;
};

enum class Inlining : uint8_t {
  kByBudget,
  kRequired,  ///< The translator must inline it. In `Form::kScheduled`, the driver must.
};

/// The entry block's parameters are the function's, and no edge leads to it. Calls never form a cycle.
struct Function {
  std::string name;  ///< A hint for the namer.
  std::vector<Type> results;
  IdVector<BlockId, Block> blocks;
  IdVector<ValueId, Value> values;
  Inlining inlining = Inlining::kByBudget;
  /// In `Form::kScheduled`: it is one of the user's work items, so its caller goes on after a fault in it.
  bool is_item = false;
};

enum class Space : uint8_t { kGlobal, kLocal, kPrivate };

/// The part that a global memory has where work items hand data to one another without a barrier.
enum class HandOver : uint8_t {
  kNone,
  kData,     ///< No access to it may be dropped, moved or served from a cache.
  kOrdered,  ///< The same, and each access comes before all later ones of its work item.
  kSignal,   ///< The same, and each write comes after all earlier accesses of its work item.
};

/// An array of primitives. Different memories never overlap. A private one lasts as long as its work item,
/// and like a local one it starts undefined.
struct Memory {
  /// The most that a GPU moves at once, and the pieces in which a streamed memory's vectors are stored.
  /// Java's arrays are aligned to no more.
  static constexpr size_t kPieceBytes = 16;

  std::string name;
  Space space = Space::kGlobal;
  Primitive element = Primitive::kInt;
  /// A local or private memory has `slots * capacity` elements. A `kReserve` may raise the capacity for one
  /// launch.
  uint32_t slots = 1;
  uint32_t capacity = 0;
  bool prefers_constant = false;  ///< A global memory that the user marked `@Constant`.
  bool is_streamed = false;       ///< A global memory whose vectors are best stored past the caches.
  bool moves_in_pieces = false;   ///< A global memory whose vectors are likely to be aligned.
  /// A global memory that is a `PrintLog`. Nobody else uses it, or reads what no work item has stored.
  bool is_log = false;
  bool is_volatile = false;  ///< A global memory whose loads and stores may be Java's volatile accesses.
  HandOver hand_over = HandOver::kNone;
  bool holds_refs = false;                ///< Only in `Form::kSlots`: its ints are loaded and stored as refs.
  LocationId location = kNo<LocationId>;  ///< Its first use, for diagnostics.
  /// Before `Form::kScheduled`: it has one more slot for each element of these. They form no cycle.
  std::vector<MemoryId> holders;
};

struct Scalar {
  std::string name;
  Primitive type = Primitive::kInt;
  bool is_opaque = false;  ///< No plan may depend on its value, as on that of a random seed.
};

/// A line of Java, and the call through which it was inlined.
struct Location {
  Frame frame;
  LocationId caller = kNo<LocationId>;
};

/// A name from a class file, or the text that an operation needs.
struct Symbol {
  std::string owner;
  std::string name;
  std::string descriptor;

  auto operator<=>(const Symbol&) const = default;
};

struct Module {
  Form form = Form::kScalar;
  IdVector<FunctionId, Function> functions;  ///< The kernel is first. It has no parameters and no results.
  IdVector<MemoryId, Memory> memories;       ///< The global ones are first, and are the launch's buffers.
  IdVector<ScalarId, Scalar> scalars;
  /// The values of a check fill the typed pieces of its site's recipe, in order.
  IdVector<SiteId, ExceptionRecipe> sites;
  IdVector<LocationId, Location> locations;
  IdVector<SymbolId, Symbol> symbols;
  /// In `Form::kScheduled`, the one group size that the variant is launched with; zeros if any will do.
  std::array<uint32_t, 3> group_size{};
  /// In `Form::kScheduled`, the registers that a work item may use; zero leaves that to the driver.
  /// Needs: `Target::has_ampere_ptx`.
  uint32_t registers = 0;
  /// In `Form::kScheduled`: a launch has several passes, and none may start once an earlier one has faulted.
  bool stops_after_fault = false;
};

/// How many slots each memory has at these capacities, those for its holders included. At most `UINT32_MAX`.
IdVector<MemoryId, uint32_t> CountSlots(const Module& module, const IdVector<MemoryId, uint32_t>& capacities);

/// The frames of `location` and of the calls that it was inlined through, innermost first.
std::vector<Frame> PathOf(const Module& module, LocationId location);

}  // namespace kernlift::ir
