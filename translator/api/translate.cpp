#include <exception>
#include <utility>

#include "translator/analysis/races.h"
#include "translator/api/program.h"
#include "translator/lower/lower.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift {

Result<std::shared_ptr<const Program>> Translate(Host& host) {
  try {
    Result<lower::Lowered> lowered = lower::Lower(host);
    if (!lowered) return lowered.errors();
    for (Diagnostic& race : analysis::FindRaces(lowered->module, analysis::Launches::kOfSeveralItems))
      lowered->binding.warnings.push_back(std::move(race));
    return std::make_shared<const Program>(std::move(lowered->binding), std::move(lowered->module));
  } catch (const std::logic_error& error) {
    return Diagnostic{.code = codes::kInternalError,
                      .cause = Format("the translator broke one of its own rules: {}", error.what()),
                      .remedy = "Please report this, with the kernel's source."};
  }
}

}  // namespace kernlift
