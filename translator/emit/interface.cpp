#include "translator/emit/interface.h"

#include <algorithm>
#include <set>

#include "translator/emit/expression.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"
#include "translator/types/fault.h"

namespace kernlift::emit {
namespace {

using ir::Op;

/// Drivers differ in padding, so every parameter is counted as a pointer.
constexpr size_t kParameterBytes = 8;

/// The sites of the checks on the depth of calls, and on the steps of loops that may wait. None if a
/// group meets at barriers, since it cannot leave one by one.
std::set<ir::SiteId> FindLimitsWithoutBarriers(const ir::Module& module) {
  std::set<ir::SiteId> limits;
  bool has_barriers = false;
  for (const ir::FunctionId id : ir::CalleesFirst(module)) {
    ir::ForEachInstruction(module.functions[id], [&](const ir::Instruction& each) {
      has_barriers |= each.op == Op::kBarrier;
      if (each.op != Op::kCheck) return;
      const ExceptionRecipe& site = module.sites[each.As<ir::SiteId>()];
      if (site.class_name == ExceptionRecipe::kOverflow || site.BailsOut())
        limits.insert(each.As<ir::SiteId>());
    });
  }
  return has_barriers ? std::set<ir::SiteId>() : limits;
}

}  // namespace

Interface::Interface(const ir::Module& module, const Usage& usage, const Target& device,
                     bool stops_after_fault)
    : module_(module),
      usage_(usage),
      max_parameters_(device.max_parameter_bytes / kParameterBytes),
      stops_after_fault_(stops_after_fault),
      function_names_(module.functions.size()) {
  for (auto id = usage.callees_first.rbegin(); id != usage.callees_first.rend(); ++id) {
    const std::string& hint = module.functions[*id].name;
    function_names_[*id] = namer_.Name(hint.empty() ? "function" : hint);
  }
  for (const auto& [input, use] : usage.inputs) {
    Entry& entry = entries_[input] = Describe(input);
    if (entry.value.empty()) entry.value = (IsArrayInContext(input) ? "kl." : "") + entry.name;
  }
  ChooseParameters();
}

Interface::Entry Interface::Describe(Input input) {
  const auto id = [&](std::string_view kind) {
    return Entry{Format("kl_{}_id{}", kind, input.index), "int",
                 Format("(int)get_{}_id({})", kind, input.index)};
  };
  switch (input.op) {
    case Op::kScalar: {
      const ir::Scalar& scalar = module_.scalars[static_cast<ir::ScalarId>(input.index)];
      return {namer_.Name(scalar.name), TypeName(ir::TypeOf(scalar.type))};
    }
    case Op::kLoad: {
      const ir::Memory& memory = module_.memories[static_cast<ir::MemoryId>(input.index)];
      return {namer_.Name(memory.name),
              Format("{} {}{}*", ir::kSpaceNames.at(Index(memory.space)),
                     usage_.inputs.at(input).is_written ? "" : "const ", ElementName(memory.element))};
    }
    case Op::kWord: return {Format("kl_word{}", input.index), "int"};
    case Op::kPassId: return {"kl_pass", "int"};
    case Op::kCheck: return {"kl_record", "global kl_fault_record*"};
    case Op::kDeviceId: return id("global");
    case Op::kDeviceLocalId: return id("local");
    case Op::kDeviceGroupId: return id("group");
    default: KL_UNREACHABLE();
  }
}

void Interface::ChooseParameters() {
  const auto add = [&](Parameter::Kind kind, Input input, std::string_view qualifier = "") {
    parameters_.push_back({kind, static_cast<uint32_t>(input.index)});
    declarations_.push_back(Format("{} {}{}", entries_.at(input).type, qualifier, entries_.at(input).name));
  };
  std::vector<Input> scalars;
  for (const ir::MemoryId memory : module_.memories.ids()) {
    const auto use = usage_.inputs.find(Input::Of(memory));
    if (use == usage_.inputs.end() || module_.memories[memory].space != ir::Space::kGlobal) continue;
    // `restrict` would let a driver keep an element in a register while another item changes it.
    add(Parameter::Kind::kBuffer, use->first,
        use->second.is_written && usage_.synchronises ? "" : "restrict ");
    parameters_.back().is_written = use->second.is_written;
  }
  for (const auto& [input, entry] : entries_) {
    if (input.op == Op::kScalar) scalars.push_back(input);
    if (input.op == Op::kWord) add(Parameter::Kind::kWord, input);
    if (input.op == Op::kPassId) add(Parameter::Kind::kPass, input);
    if (input.op == Op::kCheck) add(Parameter::Kind::kFault, input);
  }
  if (stops_after_fault_) {
    parameters_.push_back({Parameter::Kind::kEarlierFault});
    declarations_.emplace_back("global const int* restrict kl_earlier_site");
  }
  if (!scalars.empty() && parameters_.size() + scalars.size() > max_parameters_) {
    parameters_.push_back({Parameter::Kind::kScalars});
    declarations_.emplace_back("global const int2* restrict kl_scalars");
  }
  for (const Input scalar : scalars) {
    if (parameters_.size() < max_parameters_) {
      add(Parameter::Kind::kScalar, scalar);
    } else {
      spilled_.push_back(scalar);
    }
  }
}

Result<std::vector<Parameter>> Interface::Parameters() const {
  if (parameters_.size() <= max_parameters_) return parameters_;
  const auto buffers =
      static_cast<size_t>(std::ranges::count(parameters_, Parameter::Kind::kBuffer, &Parameter::kind));
  return Diagnostic{
      .code = codes::kTooManyBuffers,
      .stage = Stage::kCapability,
      .cause = Format("the kernel uses {} arrays and {} other arguments, and the device takes {} in all",
                      buffers, parameters_.size() - buffers, max_parameters_),
      .remedy = "Hold arrays of one type as the rows of a two-dimensional array, or split the kernel."};
}

std::string Interface::Read(Input input, ir::FunctionId reader) const {
  const Entry& entry = entries_.at(input);
  return reader == ir::kKernelFunction ? entry.value : "kl->" + entry.name;
}

std::string Interface::ContextIn(ir::FunctionId function) {
  return function == ir::kKernelFunction ? "&kl" : "kl";
}

std::string Interface::FailureIn(ir::FunctionId function) {
  return function == ir::kKernelFunction ? "kl.kl_failure" : "kl->kl_failure";
}

// A function that is not inlined finds the context in memory, and would have to load a pointer from it first.
bool Interface::IsArrayInContext(Input input) const {
  return usage_.calls_out_of_line && input.op == Op::kLoad && usage_.inputs.at(input).is_shared &&
         module_.memories[static_cast<ir::MemoryId>(input.index)].space == ir::Space::kPrivate;
}

std::string Interface::ArrayDeclaration(Input input) const {
  const ir::Memory& memory = module_.memories[static_cast<ir::MemoryId>(input.index)];
  return Format("{} {}[{}]", ElementName(memory.element), entries_.at(input).name,
                std::max<uint64_t>(uint64_t{memory.slots} * memory.capacity, 1));
}

void Interface::DeclareContext(Listing& listing) const {
  if (!HasContext()) return;
  listing.Add("");
  listing.Open("typedef struct");
  listing.Add("int kl_failure;");
  for (const auto& [input, entry] : entries_) {
    if (IsArrayInContext(input)) {
      listing.Add(ArrayDeclaration(input) + ";");
    } else if (usage_.inputs.at(input).is_shared)
      listing.Add(Format("{} {};", entry.type, entry.name));
  }
  listing.Close(" kl_context;");
}

void Interface::OpenKernel(Listing& listing) const {
  const auto& [x, y, z] = module_.group_size;
  // NVIDIA's driver ignores a number of registers if it knows the group's size.
  if (x != 0 && module_.registers == 0)
    listing.Add(Format("__attribute__((reqd_work_group_size({}, {}, {})))", x, y, z));
  listing.Open(Format("kernel void {}({}{})", NameOf(ir::kKernelFunction),
                      declarations_.empty() ? "void" : "\n    ", Join(declarations_, ",\n    ")));
  for (const ir::MemoryId id : module_.memories.ids()) {
    const ir::Memory& memory = module_.memories[id];
    const Input input = Input::Of(id);
    if (!entries_.contains(input) || memory.space == ir::Space::kGlobal || IsArrayInContext(input)) continue;
    const std::string array = ArrayDeclaration(input);
    if (memory.space == ir::Space::kLocal) {
      listing.Add(Format("local {} __attribute__((aligned(16)));", array), memory.location);
    } else {
      // A work item that is a group by itself sweeps its arrays in vectors, which must not straddle cache
      // lines.
      const bool is_alone = module_.group_size == decltype(module_.group_size){1, 1, 1};
      listing.Add(array + (is_alone ? " __attribute__((aligned(64)));" : ";"), memory.location);
    }
  }
  if (stops_after_fault_) {
    listing.Add(usage_.inputs.contains(kFaultRecord)
                    ? "if (*kl_earlier_site != 0) { if (kl_record->site == 0) kl_record->site = -1; return; }"
                    : "if (*kl_earlier_site != 0) return;");
  }
  // A limit takes long to reach, so the work items that start after one has do not each go there too.
  for (const ir::SiteId limit : FindLimitsWithoutBarriers(module_))
    listing.Add(
        Format("if (((volatile global kl_fault_record*) kl_record)->site == {}) return;", Index(limit) + 1));
  for (const Input scalar : spilled_) {
    const Entry& entry = entries_.at(scalar);
    const bool is_wide =
        SizeOf(module_.scalars[static_cast<ir::ScalarId>(scalar.index)].type) == sizeof(int64_t);
    listing.Add(Format("const {0} {1} = as_{0}(kl_scalars[{2}]{3});", entry.type, entry.name, scalar.index,
                       is_wide ? "" : ".x"));
  }
  if (HasContext()) FillContext(listing);
}

void Interface::FillContext(Listing& listing) const {
  listing.Add("kl_context kl;\nkl.kl_failure = 0;");
  for (const auto& [input, entry] : entries_) {
    if (usage_.inputs.at(input).is_shared && !IsArrayInContext(input))
      listing.Add(Format("kl.{} = {};", entry.name, entry.value));
  }
}

}  // namespace kernlift::emit
