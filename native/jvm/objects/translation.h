#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "translator/api/program.h"

namespace kernlift::jvm {

/// The questions that a translation asked about objects, each with a test for the answer that it got. A
/// translation depends on nothing else, so a kernel of the same class that answers alike would fare alike.
using Interview = std::vector<std::function<bool(Host&)>>;

/// Puts the same questions to another host, up to the first answer that differs.
bool AnswersAlike(Host& host, const Interview& interview);

struct Translation {
  Result<std::shared_ptr<const Program>> program;
  /// Nothing where it was too long to be worth keeping.
  std::optional<Interview> interview;
};

/// Calls `Translate` on a large stack, and the host on the thread's own.
Translation TranslateDeeply(Host& host);

}  // namespace kernlift::jvm
