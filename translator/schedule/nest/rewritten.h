#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "translator/schedule/base/writer.h"
#include "translator/schedule/framework/transformation.h"

/// What the transformations that rewrite a loop nest have in common. Each has a step of `Level::kNest` that
/// makes another module in `Form::kScalar`, for which the search then runs again.
namespace kernlift::schedule {

/// Adds an int to the module's scalars, and reads it. The source of a variant holds no size, so this is how a
/// rewrite refers to one.
ir::ValueId AddSize(ir::Module& module, Writer& code, const std::string& name);

/// Adds a buffer after the module's others, and renumbers its local and private memories.
ir::MemoryId AddBuffer(ir::Module& module, const std::string& name, Primitive element);

/// The request for a rewritten kernel, given the values of the sizes that it has added, in their order.
Request RequestWith(const LaunchAnalysis& launch, const std::vector<int64_t>& sizes);

/// The buffers in which a producer hands values on.
struct ProducerOutputs {
  /// Says whether there is room for them all so far.
  bool Add(double length, Primitive element);

  Request request;  ///< It has their lengths.
  std::vector<uint64_t> bytes;
};

/// Has a producer run before a candidate, and before all that candidate's other producers.
void PutFirst(Candidate producer, const ProducerOutputs& outputs, Candidate& consumer);

/// Puts the step ahead of a candidate that was found for the kernel that it makes.
template <typename Data>
void Adopt(Candidate& candidate, Data data, std::string label, std::string description) {
  candidate.Prepend(std::make_shared<const StepOf<Data>>(std::move(data)));
  candidate.Label(std::move(label));
  candidate.rewrites.emplace(candidate.rewrites.begin(), Data::kName, std::move(description));
}

/// Adds a candidate with a rewritten loop nest to the search, where it must win clearly.
void OfferRewritten(Search& search, Candidate candidate);

/// Searches the kernel that a step makes, and offers what is found. It is for a rewrite that has one result.
template <typename Data>
std::string OfferOnlyRewrite(Search& search, const Data& step, ir::Module module, Request request,
                             const std::string& label, const std::string& description) {
  search.RenewAnalyses();
  const auto rewritten = search.Analyse(std::move(module), std::move(request));
  if (!rewritten) return "";
  for (Candidate& candidate : search.Explore(rewritten)) {
    Adopt(candidate, step, label, description);
    OfferRewritten(search, std::move(candidate));
  }
  return kOutbid;
}

}  // namespace kernlift::schedule
