#include "translator/schedule/nest/rewritten.h"

#include <algorithm>
#include <numeric>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::schedule {

ir::ValueId AddSize(ir::Module& module, Writer& code, const std::string& name) {
  return code.Make(ir::Op::kScalar, ir::kI32, {}, module.scalars.Add({name}));
}

ir::MemoryId AddBuffer(ir::Module& module, const std::string& name, Primitive element) {
  const auto place = std::ranges::count(module.memories, ir::Space::kGlobal, &ir::Memory::space);
  module.memories.Add({.name = name, .element = element});
  std::rotate(module.memories.begin() + place, module.memories.end() - 1, module.memories.end());
  for (ir::Memory& memory : module.memories) {
    for (ir::MemoryId& holder : memory.holders) {
      if (std::cmp_greater_equal(Index(holder), place)) holder = static_cast<ir::MemoryId>(Index(holder) + 1);
    }
  }
  for (ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](ir::Instruction& instruction) {
      if (ir::ImmediateOf(instruction.op, module.form) == ir::Immediate::kMemory &&
          instruction.immediate >= place)
        ++instruction.immediate;
    });
  }
  return static_cast<ir::MemoryId>(place);
}

Request RequestWith(const LaunchAnalysis& launch, const std::vector<int64_t>& sizes) {
  Request request{launch.facts, launch.target, launch.options, launch.may_fix_sizes,
                  launch.added_sizes + sizes.size()};
  request.facts.scalars.insert(request.facts.scalars.end(), sizes.begin(), sizes.end());
  return request;
}

bool ProducerOutputs::Add(double length, Primitive element) {
  if (length > INT32_MAX) return false;
  bytes.push_back(request.facts.buffer_lengths.emplace_back(static_cast<int64_t>(length)) * SizeOf(element));
  return std::accumulate(bytes.begin(), bytes.end(), uint64_t{0}) <=
         std::min(request.target.tuning.nest.output_bytes, request.target.memory_bytes / 16);
}

void PutFirst(Candidate producer, const ProducerOutputs& outputs, Candidate& consumer) {
  producer.output_bytes = outputs.bytes;
  consumer.bid += producer.bid;
  consumer.fixed_sizes += producer.fixed_sizes;
  if (producer.estimate.microseconds > consumer.estimate.microseconds)
    consumer.estimate.limit = producer.estimate.limit;
  consumer.estimate.microseconds += producer.estimate.microseconds;
  consumer.producers.insert(consumer.producers.begin(), std::move(producer));
}

void OfferRewritten(Search& search, Candidate candidate) {
  candidate.bid /= search.launch().target.tuning.nest.worth_rewriting;
  search.candidates.push_back(std::move(candidate));
}

}  // namespace kernlift::schedule
