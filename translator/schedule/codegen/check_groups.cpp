#include "translator/schedule/codegen/check_groups.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "translator/passes/simplify.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/codegen/polynomials.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The loads of a stage hold registers until they are used.
constexpr size_t kMostGroupedChecks = 32;

// Instructions from one check to a later one.
struct CheckRun {
  size_t checks = 0;
  size_t branches = 0;
  std::vector<size_t> stages;  // For each instruction.
};

// The checks of one stage, of indices that differ by constants, against one length.
struct CheckedSpan {
  uint32_t first_offset = 0;
  std::map<int32_t, ValueId> conditions;  // By their distance from the first.
};

class CheckGrouper {
 public:
  CheckGrouper(const ir::Module& module, const std::vector<KnownLength>& lengths,
               const IdVector<ir::MemoryId, bool>& is_written, ir::Function& function)
      : module_(module),
        lengths_(lengths),
        is_written_(is_written),
        original_(function),
        expander_(original_),
        code_(function) {}

  bool Group() {
    for (const ir::BlockId id : expander_.structure().cfg.order()) GroupIn(id);
    return code_.function().blocks.size() > original_.blocks.size();
  }

 private:
  using Instructions = std::span<const ir::Instruction>;

  const ir::Instruction* DefinitionOf(ValueId value) const {
    return expander_.structure().definitions[value].instruction;
  }

  bool IsLengthOf(ir::MemoryId memory, const ir::Instruction& limit) const {
    if (limit.op == Op::kWord)
      return module_.memories[memory].space == ir::Space::kGlobal &&
             limit.As<size_t>() == word::Length(Index(memory));
    return limit.op == Op::kScalar &&
           std::ranges::count(lengths_, KnownLength{memory, limit.As<ir::ScalarId>()}) > 0;
  }

  // The comparison of a check that keeps an index inside the memory; null for any other instruction.
  const ir::Instruction* BoundOf(const ir::Instruction& check, ir::MemoryId memory) const {
    const ir::Instruction* test = check.op == Op::kCheck ? DefinitionOf(check.operands[0]) : nullptr;
    if (test == nullptr || test->op != Op::kBelow) return nullptr;
    const ir::Instruction* limit = DefinitionOf(test->operands[1]);
    return limit != nullptr && IsLengthOf(memory, *limit) ? test : nullptr;
  }

  // The same for any memory.
  const ir::Instruction* BoundOf(const ir::Instruction& check) const {
    for (const ir::MemoryId memory : module_.memories.ids()) {
      if (const ir::Instruction* test = BoundOf(check, memory)) return test;
    }
    return nullptr;
  }

  // A load waits for its own check. Without one, its index may have been proved by any check before it.
  size_t StageOfAccess(const ir::Instruction& access, Instructions earlier, const CheckRun& run) const {
    if (access.op != Op::kLoad || original_.values[access.result()].type.lanes > 1) return run.branches;
    for (size_t i = 0; i < run.stages.size(); ++i) {
      const ir::Instruction* test = BoundOf(earlier[i], access.As<ir::MemoryId>());
      if (test != nullptr && test->operands[0] == access.operands[0]) return run.stages[i] + 1;
    }
    return run.branches;
  }

  // The copy must fail as the stages did, so no check may rest on a load that could give something else then.
  CheckRun FindRun(Instructions block, size_t begin) const {
    CheckRun run;
    std::map<ValueId, size_t> ready;
    std::set<ValueId> unrepeatable;
    size_t length = 0;
    for (const ir::Instruction& each : block.subspan(begin)) {
      bool may_differ =
          std::ranges::any_of(each.operands, [&](ValueId v) { return unrepeatable.contains(v); });
      const bool is_check = each.op == Op::kCheck;
      if (is_check ? may_differ || run.checks == kMostGroupedChecks : !LetsChecksPass(each, module_)) break;
      size_t stage = 0;
      for (const ValueId operand : std::span(each.operands).first(is_check ? 1 : each.operands.size()))
        stage = std::max(stage, ready[operand]);
      if (ir::IsAccess(each.op)) {
        stage = std::max(stage, StageOfAccess(each, block.subspan(begin), run));
        may_differ |= is_written_[each.As<ir::MemoryId>()];
      }
      for (const ValueId result : each.results) {
        ready[result] = stage;
        if (may_differ) unrepeatable.insert(result);
      }
      run.stages.push_back(stage);
      if (!is_check) continue;
      ++run.checks;
      run.branches = std::max(run.branches, stage + 1);
      length = run.stages.size();
    }
    run.stages.resize(length);
    return run;
  }

  void GroupIn(ir::BlockId id) {
    const ir::Block& block = original_.blocks[id];
    // An item that is bound to throw is in no hurry.
    if (block.terminator.exit == ir::Exit::kUnreachable) return;
    const Instructions instructions = block.instructions;
    code_.MoveTo(id);
    code_.function().blocks[id].instructions.clear();
    code_.function().blocks[id].terminator = {};
    for (size_t next = 0; next < instructions.size();) {
      const CheckRun run = instructions[next].op == Op::kCheck ? FindRun(instructions, next) : CheckRun{};
      const Instructions part = instructions.subspan(next, std::max<size_t>(run.stages.size(), 1));
      if (run.branches < run.checks) {
        WriteStages(part, run);
      } else {
        for (const ir::Instruction& each : part) Keep(each);
      }
      next += part.size();
    }
    code_.function().blocks[code_.block()].terminator = block.terminator;
  }

  void Keep(ir::Instruction instruction) {
    code_.function().blocks[code_.block()].instructions.push_back(std::move(instruction));
  }

  void WriteStages(Instructions part, const CheckRun& run) {
    const ir::BlockId failed = WriteCopy(part);
    for (size_t stage = 0; stage <= run.branches; ++stage) {
      std::vector<const ir::Instruction*> checks;
      for (size_t i = 0; i < part.size(); ++i) {
        if (run.stages[i] != stage) continue;
        if (part[i].op == Op::kCheck) {
          checks.push_back(&part[i]);
          continue;
        }
        ir::Instruction moved = part[i];
        // It may now come before the check that kept it from wrapping.
        if (stage < run.branches && ir::InfoOf(moved.op).immediate == ir::Immediate::kWrapping)
          moved.immediate = 0;
        Keep(std::move(moved));
      }
      if (checks.empty()) continue;
      code_.SetLocation(checks[0]->location);
      const ir::BlockId passed = code_.AddBlock();
      code_.Branch(AllHold(checks), {passed}, {failed});
      code_.MoveTo(passed);
    }
  }

  ValueId AllHold(const std::vector<const ir::Instruction*>& checks) {
    // A length is below 2^31, so all that lies between two near indices inside it is inside too.
    constexpr int32_t kNear = 1 << 16;
    Values conditions;
    std::map<std::pair<ValueId, Polynomial>, CheckedSpan> spans;
    for (const ir::Instruction* check : checks) {
      if (const ir::Instruction* test = BoundOf(*check)) {
        const auto [varying, offset] = expander_.Split(test->operands[0]);
        CheckedSpan& span =
            spans.try_emplace({test->operands[1], varying}, CheckedSpan{offset}).first->second;
        const auto distance = static_cast<int32_t>(offset - span.first_offset);
        if (distance > -kNear && distance < kNear) {
          span.conditions.emplace(distance, check->operands[0]);
          continue;
        }
      }
      conditions.push_back(check->operands[0]);
    }
    for (const auto& [key, span] : spans) {
      conditions.push_back(span.conditions.begin()->second);
      if (span.conditions.size() > 1) conditions.push_back(span.conditions.rbegin()->second);
    }
    ValueId all = conditions[0];
    for (size_t i = 1; i < conditions.size(); ++i) all = code_.Binary(Op::kAnd, all, conditions[i]);
    return all;
  }

  // Gives a block with the run as it was written. One of its checks fails, so the last needs no test.
  ir::BlockId WriteCopy(Instructions part) {
    const ir::BlockId before = code_.block();
    const ir::BlockId failed = code_.AddBlock();
    code_.MoveTo(failed);
    std::map<ValueId, ValueId> copies;
    for (const ir::Instruction& each : part) {
      if (each.op == Op::kStore) continue;
      Values operands = each.operands;
      for (ValueId& operand : operands) operand = copies.try_emplace(operand, operand).first->second;
      if (&each == &part.back()) operands[0] = code_.Bool(false);
      const Values results = code_.Copy(each, code_.TypesOf(each.results), operands);
      if (!results.empty()) copies[each.result()] = results[0];
    }
    code_.End(ir::Exit::kUnreachable);
    code_.MoveTo(before);
    return failed;
  }

  const ir::Module& module_;
  const std::vector<KnownLength>& lengths_;
  const IdVector<ir::MemoryId, bool>& is_written_;
  ir::Function original_;
  Expander expander_;
  Writer code_;
};

}  // namespace

// Nobody sees the private memory of an item that has faulted.
bool LetsChecksPass(const ir::Instruction& instruction, const ir::Module& module) {
  if (instruction.op != Op::kLoad && instruction.op != Op::kStore) return ir::IsPure(instruction.op);
  const ir::Memory& memory = module.memories[instruction.As<ir::MemoryId>()];
  if (instruction.op == Op::kStore) return memory.space == ir::Space::kPrivate;
  return memory.hand_over == ir::HandOver::kNone && !memory.is_volatile;
}

bool GroupChecks(ir::Module& module, const std::vector<KnownLength>& lengths) {
  IdVector<ir::MemoryId, bool> is_written(module.memories.size());
  for (const ir::Function& function : module.functions) passes::MarkWritten(function, is_written);
  bool has_changed = false;
  for (ir::Function& function : module.functions)
    has_changed |= CheckGrouper(module, lengths, is_written, function).Group();
  return has_changed;
}

}  // namespace kernlift::schedule
