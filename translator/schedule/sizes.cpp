#include "translator/schedule/sizes.h"

#include <algorithm>
#include <optional>

#include "translator/ir/walk.h"
#include "translator/passes/simplify.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// A kernel with more is reading a table, not its sizes.
constexpr size_t kMaxSizeElements = 16;

std::optional<SizeElement> ElementReadBy(const ir::Instruction& load, ir::FunctionId function,
                                         const analysis::Survey& survey) {
  if (load.op != ir::Op::kLoad) return std::nullopt;
  const auto id = load.As<ir::MemoryId>();
  const ir::Memory& memory = survey.module.memories[id];
  const ir::Instruction* index = survey.functions[function].definitions[load.operands[0]].instruction;
  if (memory.space != ir::Space::kGlobal || memory.element != Primitive::kInt || survey.is_written[id] ||
      memory.is_volatile || index == nullptr || index->op != ir::Op::kConstant ||
      index->As<uint32_t>() >= SizeElement::kMaxIndex) {
    return std::nullopt;
  }
  return SizeElement{load.As<uint32_t>(), index->As<uint32_t>()};
}

}  // namespace

std::vector<SizeElement> FindSizeElements(const analysis::Survey& survey) {
  std::vector<SizeElement> elements;
  for (const ir::FunctionId id : survey.call_order) {
    ir::ForEachInstruction(survey.module.functions[id], [&](const ir::Instruction& instruction) {
      const std::optional<SizeElement> element = ElementReadBy(instruction, id, survey);
      if (element && survey.is_tracked[id][instruction.result()] &&
          std::ranges::count(elements, *element) == 0) {
        elements.push_back(*element);
      }
    });
  }
  if (elements.size() > kMaxSizeElements) elements.clear();
  return elements;
}

ir::Module WithSizesAsScalars(const analysis::Survey& survey, const std::vector<SizeElement>& elements) {
  ir::Module module = survey.module;
  const auto first = std::ssize(module.scalars);
  for (const auto& [buffer, index] : elements) {
    module.scalars.Add({Format("{}[{}]", module.memories[static_cast<ir::MemoryId>(buffer)].name, index)});
  }
  for (const ir::FunctionId id : survey.call_order) {
    ir::ForEachInstruction(module.functions[id], [&](ir::Instruction& instruction) {
      const std::optional<SizeElement> element = ElementReadBy(instruction, id, survey);
      const auto found = element ? std::ranges::find(elements, *element) : elements.end();
      if (found == elements.end()) return;
      instruction = {ir::Op::kScalar, {}, instruction.results, first + (found - elements.begin())};
    });
  }
  passes::Simplify(module);
  return module;
}

}  // namespace kernlift::schedule
