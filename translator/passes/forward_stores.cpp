#include "translator/passes/forward_stores.h"

#include <map>
#include <vector>

#include "translator/ir/op_table.h"
#include "translator/passes/edit.h"

namespace kernlift::passes {
namespace {

using ir::Op;
using ir::ValueId;

/// The latest store to one memory.
struct Store {
  size_t position = 0;
  ValueId index{};
  ValueId value{};
  bool may_be_seen = false;  ///< By a load, or by the host after a failed check.
};

class Forwarder {
 public:
  Forwarder(ir::Function& function, const ir::Module& module) : function_(function), module_(module) {}

  bool Run() {
    for (ir::Block& block : function_.blocks) Visit(block.instructions);
    if (changed_) replacements_.ApplyTo(function_);
    return changed_;
  }

 private:
  void Visit(std::vector<ir::Instruction>& instructions) {
    std::map<ir::MemoryId, Store> latest;
    std::vector<bool> is_dropped(instructions.size());
    for (size_t i = 0; i < instructions.size(); ++i) {
      ir::Instruction& instruction = instructions[i];
      const auto earlier =
          ir::IsAccess(instruction.op) ? latest.find(instruction.As<ir::MemoryId>()) : latest.end();
      if (ir::IsAccess(instruction.op) && module_.memories[instruction.As<ir::MemoryId>()].is_volatile) {
        latest.clear();
      } else if (instruction.op == Op::kStore) {
        const Store store{i, replacements_.Find(instruction.operands[0]), instruction.operands[1]};
        if (earlier != latest.end() && !earlier->second.may_be_seen &&
            Covers(earlier->second, store.index, store.value))
          changed_ = is_dropped[earlier->second.position] = true;
        latest[instruction.As<ir::MemoryId>()] = store;
      } else if (instruction.op == Op::kLoad && earlier != latest.end()) {
        is_dropped[i] = Forward(earlier->second, instruction);
      } else if (instruction.op == Op::kCheck) {
        for (auto& [memory, store] : latest) store.may_be_seen = true;
      } else if (ir::HasEffect(instruction.op) || instruction.op == Op::kCall) {
        latest.clear();
      }
    }
    size_t position = 0;
    std::erase_if(instructions,
                  [&](const ir::Instruction& /*instruction*/) { return is_dropped[position++]; });
  }

  /// Whether the store is of the very elements that an access to `value` at `index` has.
  bool Covers(const Store& store, ValueId index, ValueId value) const {
    return store.index == index && function_.values[store.value].type == function_.values[value].type;
  }

  /// Gives whether the load can be dropped. That of a narrow element becomes the cut that the store makes.
  bool Forward(Store& store, ir::Instruction& load) {
    const Primitive element = module_.memories[load.As<ir::MemoryId>()].element;
    const bool is_narrow = SizeOf(element) < sizeof(int32_t);
    if ((is_narrow && (element == Primitive::kBoolean || function_.values[store.value].type != ir::kI32)) ||
        !Covers(store, replacements_.Find(load.operands[0]), load.result())) {
      store.may_be_seen = true;
      return false;
    }
    changed_ = true;
    if (!is_narrow) {
      replacements_.Set(load.result(), store.value);
      return true;
    }
    load.op = Op::kNarrow;
    load.operands = {store.value};
    load.immediate = static_cast<int64_t>(element);
    return false;
  }

  ir::Function& function_;
  const ir::Module& module_;
  Replacements replacements_;
  bool changed_ = false;
};

}  // namespace

bool ForwardStores(ir::Function& function, const ir::Module& module) {
  return Forwarder(function, module).Run();
}

void ForwardAllStores(ir::Module& module) {
  for (ir::Function& function : module.functions) ForwardStores(function, module);
}

}  // namespace kernlift::passes
