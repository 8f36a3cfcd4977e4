#include "translator/lower/slots/copied_lengths.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::lower {
namespace {

using ir::BlockId;
using ir::MemoryId;
using ir::Op;
using ir::ValueId;

/// A value as it is read by one instruction, or by a block's terminator.
struct Reading {
  ValueId value{};
  BlockId block{};
  size_t index = 0;
};

struct Reservation {
  Reading length;
  std::map<MemoryId, ir::LocationId> memories;
};

class LengthTracer {
 public:
  explicit LengthTracer(ir::Module& module)
      : module_(module), kernel_(module.functions[ir::kKernelFunction]), cfg_(kernel_) {}

  void Run() {
    for (const BlockId block : cfg_.order()) Survey(block);
    if (reservations_.empty()) return;
    FindForeignWrites();
    for (Reservation& reservation : reservations_) MoveToSources(reservation);
    Rewrite();
  }

 private:
  void Survey(BlockId id) {
    const ir::Block& block = kernel_.blocks[id];
    for (size_t index = 0; index < block.instructions.size(); ++index) {
      const ir::Instruction& instruction = block.instructions[index];
      const auto reading = [&](size_t operand) { return Reading{instruction.operands[operand], id, index}; };
      const auto memory = instruction.As<MemoryId>();
      switch (instruction.op) {
        case Op::kReserve: reservations_.push_back({reading(0), {{memory, instruction.location}}}); break;
        case Op::kStore: stores_[memory].push_back(reading(1)); break;
        case Op::kAtomic: opaque_.insert(memory); break;
        case Op::kLoad: loads_[instruction.result()] = memory; break;
        case Op::kSelect: choices_[instruction.result()] = {reading(1), reading(2)}; break;
        case Op::kConstant: constants_[instruction.result()] = instruction.immediate; break;
        default: break;
      }
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        choices_[kernel_.blocks[edge.target].parameters[i]].push_back(
            {edge.arguments[i], id, block.instructions.size()});
      }
    }
  }

  void FindForeignWrites() {
    for (const ir::Function& function : module_.functions) {
      if (&function == &kernel_) continue;
      ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
        if (instruction.op == Op::kStore || instruction.op == Op::kAtomic)
          opaque_.insert(instruction.As<MemoryId>());
      });
    }
  }

  /// The values of which `value` is always one, or null.
  const std::vector<Reading>* OriginsOf(ValueId value) {
    if (const auto choice = choices_.find(value); choice != choices_.end()) return &choice->second;
    const auto load = loads_.find(value);
    if (load == loads_.end() || opaque_.contains(load->second)) return nullptr;
    const ir::Memory& memory = module_.memories[load->second];
    const bool is_plain = memory.space == ir::Space::kPrivate && memory.element == Primitive::kInt;
    return is_plain ? &stores_[load->second] : nullptr;
  }

  /// A reservation of the same value that has always run by the time of `reading`, or null.
  Reservation* Covering(const Reading& reading) {
    const auto found = std::ranges::find_if(reservations_, [&](const Reservation& each) {
      const auto& [value, block, index] = each.length;
      return value == reading.value &&
             (block == reading.block ? index < reading.index : cfg_.Dominates(block, reading.block));
    });
    return found == reservations_.end() ? nullptr : &*found;
  }

  void MoveToSources(Reservation& reservation) {
    std::vector<Reservation*> sources;
    std::optional<ValueId> largest_constant;
    std::set<ValueId> seen{reservation.length.value};
    for (std::vector<ValueId> pending{reservation.length.value}; !pending.empty();) {
      const std::vector<Reading>* origins = OriginsOf(pending.back());
      pending.pop_back();
      if (origins == nullptr) return;
      for (const Reading& origin : *origins) {
        if (seen.contains(origin.value)) continue;
        if (const auto constant = constants_.find(origin.value); constant != constants_.end()) {
          if (!largest_constant || constants_[*largest_constant] < constant->second)
            largest_constant = origin.value;
        } else if (Reservation* source = Covering(origin)) {
          sources.push_back(source);
        } else {
          seen.insert(origin.value);
          pending.push_back(origin.value);
        }
      }
    }
    for (Reservation* source : sources)
      source->memories.insert(reservation.memories.begin(), reservation.memories.end());
    reservation.length.value = largest_constant.value_or(kNo<ValueId>);
  }

  // Last first, since rewriting one moves the instructions after it.
  void Rewrite() {
    for (auto each = reservations_.rbegin(); each != reservations_.rend(); ++each) {
      const auto& [value, block, index] = each->length;
      std::vector<ir::Instruction>& instructions = kernel_.blocks[block].instructions;
      auto at = instructions.erase(instructions.begin() + static_cast<ptrdiff_t>(index));
      if (value == kNo<ValueId>) continue;
      for (const auto& [memory, location] : each->memories) {
        at = instructions.insert(at, {.op = Op::kReserve,
                                      .operands = {value},
                                      .immediate = static_cast<int64_t>(memory),
                                      .location = location});
      }
    }
  }

  const ir::Module& module_;
  ir::Function& kernel_;
  ir::Cfg cfg_;
  std::vector<Reservation> reservations_;
  std::map<ValueId, std::vector<Reading>> choices_;  ///< Of selects and block parameters.
  std::map<ValueId, MemoryId> loads_;
  std::map<ValueId, int64_t> constants_;
  std::map<MemoryId, std::vector<Reading>> stores_;
  std::set<MemoryId> opaque_;  ///< Written by more than the kernel function's stores.
};

}  // namespace

void ReserveCopiedLengthsAtSource(ir::Module& module) { LengthTracer(module).Run(); }

}  // namespace kernlift::lower
