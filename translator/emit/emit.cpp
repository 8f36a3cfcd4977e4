#include "translator/emit/emit.h"

#include <algorithm>
#include <utility>

#include "translator/emit/addresses.h"
#include "translator/emit/conversions.h"
#include "translator/emit/dispatch.h"
#include "translator/emit/function_writer.h"
#include "translator/emit/half_nans.h"
#include "translator/emit/products.h"
#include "translator/emit/region_loop.h"
#include "translator/ir/walk.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

void WritePreamble(const Unit& unit, bool fast_math, Listing& listing) {
  const auto enable = [&](bool is_needed, std::string_view extension) {
    if (is_needed) listing.Add(Format("#pragma OPENCL EXTENSION {} : enable", extension));
  };
  listing.Add(Format("#pragma OPENCL FP_CONTRACT {}", fast_math ? "ON" : "OFF"));
  enable(unit.usage.has_doubles || unit.operations.needs_doubles(), "cl_khr_fp64");
  enable(unit.usage.has_long_atomics, "cl_khr_int64_base_atomics");
  enable(unit.usage.has_extended_long_atomics, "cl_khr_int64_extended_atomics");
  for (const std::string& definition : unit.faults.Definitions()) listing.Add("\n" + definition);
  for (const std::string& definition : unit.helpers.Definitions()) listing.Add("\n" + definition);
  unit.interface.DeclareContext(listing);
}

// Whether the kernel can tell one NaN from another.
bool ReadsFloatBits(const ir::Module& module) {
  bool reads = false;
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      reads |= instruction.op == ir::Op::kBitcast || instruction.op == ir::Op::kToHalf ||
               (instruction.op == ir::Op::kMath &&
                instruction.As<ir::MathFunction>() == ir::MathFunction::kCopySign);
    });
  }
  return reads;
}

uint64_t PrivateBytes(const ir::Module& module, const Usage& usage) {
  // What other functions share with the kernel is in its context, which is private memory too.
  uint64_t bytes = sizeof(uint64_t) * std::ranges::count_if(usage.inputs, [](const auto& input) {
                     return input.second.is_shared;
                   });
  for (const ir::MemoryId id : module.memories.ids()) {
    const ir::Memory& memory = module.memories[id];
    if (memory.space == ir::Space::kPrivate && usage.inputs.contains(Input::Of(id)))
      bytes += uint64_t{memory.slots} * memory.capacity * SizeOf(memory.element);
  }
  return bytes;
}

// A value with a name is a statement of its own, which can stand between fences.
void NameSignals(const ir::Module& module, ir::Function& function) {
  ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
    if (each.op == ir::Op::kLoad && IsOrdered(each, module)) function.values[each.result()].name = "signal";
  });
}

// Warnings are off, since PoCL counts them aloud on the program's standard error.
// Never -cl-fast-relaxed-math: a driver that assumes finite numbers may drop a check that guards an index.
std::string BuildOptions(const ir::Module& module, const Operations& operations, bool fast_math) {
  std::string options = "-w";
  if (fast_math) options += " -cl-mad-enable";
  if (operations.needs_exact_divide_sqrt()) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  if (module.registers != 0) options += Format(" -cl-nv-maxrregcount={}", module.registers);
  return options;
}

}  // namespace

Result<Source> Emit(ir::Module module, const Target& device, const Options& options) {
  KL_INVARIANT(module.form == ir::Form::kScheduled);
  for (ir::Function& function : module.functions) {
    if (options.fast_math) RepeatProducts(function);
    NameSignals(module, function);
    ExposeOffsets(function);
    RelaxHalfNans(function);
    MarkSafeConversions(module, function);
  }
  std::optional<ir::FunctionId> region;
  if (NeedsRegionLoop(module, device)) {
    region = SplitAtBarriers(module);
    if (!device.dialect.needs_straight_barriers) module.functions[*region].inlining = ir::Inlining::kRequired;
  }
  const Usage usage(module, region);
  const Interface interface(module, usage, device,
                            module.stops_after_fault && !(region && device.dialect.needs_straight_barriers));
  Result<std::vector<Parameter>> parameters = interface.Parameters();
  if (!parameters) return parameters.errors();

  for (const ir::FunctionId id : usage.callees_first) MakeReducible(module.functions[id]);
  Helpers helpers;
  Faults faults(module, usage, device.has_longs);
  Operations operations(device, options.fast_math, ReadsFloatBits(module), helpers);
  Unit unit{module, usage, interface, operations, helpers, faults, region};
  Listing functions;
  for (const ir::FunctionId id : usage.callees_first) WriteFunction(unit, id, functions);

  Listing listing;
  WritePreamble(unit, options.fast_math, listing);
  listing.Add(functions);
  Source source{.text = listing.text(),
                .entry = interface.NameOf(ir::kKernelFunction),
                .is_large = usage.calls_out_of_line,
                .build_options = BuildOptions(module, operations, options.fast_math),
                .parameters = std::move(*parameters),
                .private_bytes = PrivateBytes(module, usage)};
  source.lines.reserve(listing.locations().size());
  for (const ir::LocationId location : listing.locations()) {
    std::vector<Frame> path = ir::PathOf(module, location);
    if (!path.empty()) source.place = path.back();
    source.lines.push_back(path.empty() ? Frame{} : std::move(path.front()));
  }
  return source;
}

}  // namespace kernlift::emit
