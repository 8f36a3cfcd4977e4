#include "native/runtime/launch/sizes.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace kernlift::runtime {

Executable& TakeSizes(Executable& executable, Request& request,
                      const std::function<bool(const HostBuffer&)>& is_unknown) {
  const Program& program = executable.program();
  if (executable.sized() == nullptr || !request.options.prove_checks) return executable;
  std::vector<uint64_t> scalars = request.facts.scalars;
  for (const auto& [buffer, index] : program.size_elements()) {
    HostBuffer& array = *request.buffers.at(buffer);
    if (is_unknown && is_unknown(array)) return executable;
    Residency* keeper = request.KeeperOf(buffer);
    std::optional<LeadingInts> ints;
    try {
      ints = keeper != nullptr ? keeper->LeadingIntsOf(array, program.binding().buffers[buffer].name)
                               : ReadLeadingInts(array);
    } catch (const cl::Error&) {
      // A segment may end before these, and still have all that the launch needs.
      return executable;
    }
    if (!ints) return executable;
    scalars.push_back(static_cast<uint64_t>(int64_t{ints->at(index)}));
  }
  request.facts.scalars = std::move(scalars);
  request.sizes = program.size_elements();
  return *executable.sized();
}

bool HasSameSizes(const Request& request) {
  const auto is_same = [&](SizeElement size, uint64_t taken) {
    return request.KeeperOf(size.buffer) != nullptr ||
           ReadLeadingInts(*request.buffers[size.buffer]).at(size.index) == static_cast<int32_t>(taken);
  };
  return std::ranges::equal(request.sizes, std::span(request.facts.scalars).last(request.sizes.size()),
                            is_same);
}

}  // namespace kernlift::runtime
