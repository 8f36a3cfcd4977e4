#include "native/runtime/base/outcome.h"

#include <algorithm>

#include "native/runtime/base/codes.h"
#include "native/runtime/base/failure.h"

namespace kernlift::runtime {

void Outcome::Refuse(const Diagnostics& reasons) {
  status = Status::kRefused;
  diagnostics = reasons;
}

void Outcome::Fail(const Diagnostics& reasons) {
  if (status != Status::kLost) {
    status = std::ranges::any_of(reasons, IsLasting) ? Status::kFailedLasting : Status::kFailedPassing;
  }
  // Remarks on a variant that did not run after all would hide the reasons.
  std::erase_if(diagnostics, [](const Diagnostic& remark) {
    return remark.code == codes::kInexactDevice || remark.code == codes::kTunedVariantFailed;
  });
  diagnostics.insert(diagnostics.end(), reasons.begin(), reasons.end());
}

void Outcome::Lose(const std::vector<std::string>& arrays, const driver::Device& device) {
  if (arrays.empty()) return;
  status = Status::kLost;
  lost_arrays.insert(lost_arrays.end(), arrays.begin(), arrays.end());
  std::erase_if(diagnostics, [](const Diagnostic& earlier) { return earlier.code == codes::kArraysLost; });
  diagnostics.insert(diagnostics.begin(), DescribeLoss(lost_arrays, device));
}

}  // namespace kernlift::runtime
