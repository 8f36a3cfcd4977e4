#include "native/runtime/compile/ptx_loads.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "native/runtime/compile/ptx_statements.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

bool MayHoldAddress(std::string_view word) { return word.starts_with("%rd"); }

/// Whether the address of a read-only load in the function may follow from one of these parameters.
bool ReachesReadOnlyLoad(const ptx::Function& function, const std::vector<std::string>& parameters) {
  std::unordered_map<std::string_view, std::vector<std::string_view>> results_of;
  std::unordered_set<std::string_view> addresses;
  for (const ptx::Statement& statement : function) {
    const std::string_view operation = statement.operation();
    const ptx::Words sources = statement.sources();
    const ptx::Words results = statement.results();
    if (operation.starts_with("ld.global.nc")) addresses.insert(sources.begin(), sources.end());
    const bool loads_data = std::ranges::count(sources, "[") > 0 && !operation.starts_with("ld.param");
    if (loads_data || results.empty() || !MayHoldAddress(results[0])) continue;
    for (const std::string_view source : sources) results_of[source].push_back(results[0]);
  }
  std::vector<std::string_view> pending(parameters.begin(), parameters.end());
  while (!pending.empty()) {
    const std::string_view reached = pending.back();
    pending.pop_back();
    if (addresses.contains(reached)) return true;
    if (const auto next = results_of.extract(reached))
      pending.insert(pending.end(), next.mapped().begin(), next.mapped().end());
  }
  return false;
}

}  // namespace

bool LoadsWrittenAsReadOnly(std::string_view text, const Source& source) {
  std::vector<std::string> written;
  for (size_t i = 0; i < source.parameters.size(); ++i) {
    if (source.parameters[i].is_written) written.push_back(Format("{}_param_{}", source.entry, i));
  }
  return std::ranges::any_of(ptx::ReadFunctions(text), [&](const ptx::Function& function) {
    return ReachesReadOnlyLoad(function, written);
  });
}

}  // namespace kernlift::runtime
