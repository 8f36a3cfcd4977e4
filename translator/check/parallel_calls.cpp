#include "translator/check/parallel_calls.h"

#include <algorithm>
#include <map>
#include <set>

#include "translator/classfile/bytecode.h"
#include "translator/classfile/names.h"
#include "translator/ir/walk.h"
#include "translator/lift/lift.h"
#include "translator/support/format.h"
#include "translator/support/refusal.h"

namespace kernlift::check {
namespace {

constexpr std::string_view kParallel = "dev/kernlift/Parallel";
/// Lambdas that capture lambdas are followed until there are this many, since a loop can chain them for ever.
constexpr int kMaxLambdas = 64;

/// Whether the method takes functions that are to run on a device. A batch's own code runs in Java.
bool TakesFunctions(std::string_view owner, std::string_view name) {
  return (owner == kParallel || owner == "dev/kernlift/OnDevices") && name != "on" &&
         !name.starts_with("batch");
}

bool TakesFunctions(const classfile::MemberName& method) { return TakesFunctions(method.owner, method.name); }

/// The other object that `Parallel` takes is a reduction's identity.
bool IsFunction(const std::string& type) { return type.starts_with('L') && type != "Ljava/lang/Object;"; }

bool RefersToParallel(const classfile::ClassFile& type, const classfile::DynamicName& site) {
  return site.bootstrap < type.bootstraps.size() &&
         std::ranges::any_of(type.bootstraps[site.bootstrap].arguments, [&](uint16_t argument) {
           return type.pool.TagAt(argument) == classfile::Tag::kMethodHandle &&
                  TakesFunctions(type.pool.Handle(argument).member);
         });
}

bool UsesParallel(const classfile::ClassFile& type, const classfile::Body& body) {
  return std::ranges::any_of(classfile::Decode(body), [&](const classfile::Bytecode& code) {
    const auto index = static_cast<uint32_t>(code.operand);
    if (code.opcode == classfile::Opcode::kInvokedynamic)
      return RefersToParallel(type, type.pool.Dynamic(index));
    return code.In(classfile::Opcode::kInvokestatic, classfile::Opcode::kInvokeinterface) &&
           TakesFunctions(type.pool.Member(index));
  });
}

/// Follows the values of one lifted method back to where they are made.
class Tracer {
 public:
  Tracer(classfile::ResolvedMethod method, classfile::ClassLibrary& classes)
      : classes_(classes), function_(lift::Lift(method, classes, tables_)) {
    for (const ir::Block& block : function_.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        if (!instruction.results.empty()) makers_[instruction.result()] = &instruction;
      }
      for (const ir::Edge& edge : block.terminator.edges) {
        for (size_t i = 0; i < edge.arguments.size(); ++i) {
          sources_[function_.blocks[edge.target].parameters[i]].push_back(edge.arguments[i]);
        }
      }
    }
    std::vector<std::string> types = classfile::ParseSignature(method.method->descriptor).parameters;
    const std::vector<ir::ValueId>& parameters = function_.blocks[ir::kEntryBlock].parameters;
    if (!method.method->Is(classfile::kStatic)) {
      types.insert(types.begin(), classfile::DescriptorOfClass(method.owner->name));
      self_ = parameters.at(0);
    }
    for (size_t i = 0; i < types.size(); ++i) parameter_types_[parameters.at(i)] = types[i];
  }

  void AddPassedFunctions(std::vector<PassedFunction>& found) {
    ir::ForEachInstruction(function_, [&](const ir::Instruction& call) {
      if (call.op == ir::Op::kClosure) AddMethodReference(call, found);
      const bool has_receiver = call.op == ir::Op::kInvokeVirtual;
      if ((call.op != ir::Op::kInvoke && !has_receiver) ||
          !TakesFunctions(SymbolOf(call).owner, SymbolOf(call).name))
        return;
      const std::vector<std::string> types = classfile::ParseSignature(SymbolOf(call).descriptor).parameters;
      for (size_t i = 0; i < types.size(); ++i) {
        if (!IsFunction(types[i])) continue;
        for (const ir::ValueId origin : OriginsOf(call.operands[has_receiver ? i + 1 : i])) {
          lambdas_ = 0;
          found.push_back({module_.locations[call.location].frame, classfile::ClassOfDescriptor(types[i]),
                           Describe(origin, types[i], "the function")});
        }
      }
    });
  }

 private:
  /// `Parallel::forEach` is called elsewhere, with a function that nothing here shows.
  void AddMethodReference(const ir::Instruction& closure, std::vector<PassedFunction>& found) const {
    const classfile::MemberName& target = tables_.LambdaOf(closure.As<ir::SymbolId>()).target.member;
    if (!TakesFunctions(target)) return;
    for (const std::string& type : classfile::ParseSignature(target.descriptor).parameters) {
      if (!IsFunction(type)) continue;
      found.push_back({module_.locations[closure.location].frame,
                       classfile::ClassOfDescriptor(type),
                       {"the argument of Parallel::" + target.name, type}});
    }
  }

  std::string NameOf(ir::ValueId origin, const std::string& fallback) const {
    if (origin == self_) return "this";
    if (!function_.values[origin].name.empty()) return function_.values[origin].name;
    const ir::Instruction* maker = MakerOf(origin);
    if (maker == nullptr || (maker->op != ir::Op::kGetField && maker->op != ir::Op::kGetStatic))
      return fallback;
    return classfile::SimpleName(SymbolOf(*maker).owner) + "." + SymbolOf(*maker).name;
  }

  const ir::Symbol& SymbolOf(const ir::Instruction& instruction) const {
    return module_.symbols[instruction.As<ir::SymbolId>()];
  }

  const ir::Instruction* MakerOf(ir::ValueId value) const {
    const auto maker = makers_.find(value);
    return maker == makers_.end() ? nullptr : maker->second;
  }

  /// The instructions' results and the method's parameters that a value can be.
  std::set<ir::ValueId> OriginsOf(ir::ValueId value) const {
    std::set<ir::ValueId> origins;
    std::set<ir::ValueId> seen;
    for (std::vector pending{value}; !pending.empty();) {
      const ir::ValueId next = pending.back();
      pending.pop_back();
      if (!seen.insert(next).second) continue;
      if (const auto sources = sources_.find(next); sources != sources_.end()) {
        pending.insert(pending.end(), sources->second.begin(), sources->second.end());
      } else {
        origins.insert(next);
      }
    }
    return origins;
  }

  /// The type that a reference has where it is made; empty if the instruction does not say.
  std::string TypeAt(ir::ValueId origin) const {
    const ir::Instruction* maker = MakerOf(origin);
    if (maker == nullptr) return parameter_types_.contains(origin) ? parameter_types_.at(origin) : "";
    if (maker->op == ir::Op::kGetField || maker->op == ir::Op::kGetStatic) return SymbolOf(*maker).descriptor;
    if (maker->op != ir::Op::kInvoke && maker->op != ir::Op::kInvokeVirtual) return "";
    const ir::Symbol& called = SymbolOf(*maker);
    if (called.name != "<init>") return classfile::ParseSignature(called.descriptor).result;
    const ir::Instruction* receiver = MakerOf(maker->operands[0]);
    return receiver != nullptr && receiver->op == ir::Op::kNew ? classfile::DescriptorOfClass(called.owner)
                                                               : "";
  }

  /// Not so where a generic method's result was cast.
  bool IsNarrower(const std::string& type, const std::string& declared) {
    try {
      return type.starts_with('L') && declared.starts_with('L') &&
             classes_.IsSubtype(classfile::ClassOfDescriptor(type), classfile::ClassOfDescriptor(declared));
    } catch (const Refusal&) {
      return false;
    }
  }

  Supposed Describe(ir::ValueId origin, const std::string& declared, const std::string& fallback_name) {
    Supposed value{NameOf(origin, fallback_name), declared};
    const ir::Instruction* maker = MakerOf(origin);
    if (maker != nullptr && maker->op == ir::Op::kClosure && ++lambdas_ <= kMaxLambdas) {
      const lift::Lambda& lambda = value.lambda.emplace(tables_.LambdaOf(maker->As<ir::SymbolId>()));
      for (size_t i = 0; i < lambda.captured.size(); ++i) {
        const std::set<ir::ValueId> origins = OriginsOf(maker->operands[i]);
        value.captures.push_back(Describe(origins.size() == 1 ? *origins.begin() : maker->operands[i],
                                          lambda.captured[i], Format("captured variable {}", i + 1)));
      }
    } else if (const std::string type = TypeAt(origin); IsNarrower(type, declared)) {
      value.descriptor = type;
    }
    return value;
  }

  classfile::ClassLibrary& classes_;
  ir::Module module_{.form = ir::Form::kObjects};
  lift::Tables tables_{module_};
  const ir::Function function_;
  std::map<ir::ValueId, const ir::Instruction*> makers_;
  std::map<ir::ValueId, std::vector<ir::ValueId>> sources_;
  std::map<ir::ValueId, std::string> parameter_types_;
  ir::ValueId self_ = kNo<ir::ValueId>;
  int lambdas_ = 0;
};

}  // namespace

std::vector<PassedFunction> FindPassedFunctions(const classfile::ClassFile& type,
                                                classfile::ClassLibrary& classes) {
  std::vector<PassedFunction> found;
  for (const classfile::Method& method : type.methods) {
    if (method.body && UsesParallel(type, *method.body))
      Tracer({&type, &method}, classes).AddPassedFunctions(found);
  }
  return found;
}

}  // namespace kernlift::check
