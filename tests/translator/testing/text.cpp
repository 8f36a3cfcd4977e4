#include "tests/translator/testing/text.h"

#include <stdexcept>
#include <utility>

#include "translator/ir/parser.h"
#include "translator/ir/validator.h"
#include "translator/support/format.h"

namespace kernlift::testing {

ir::Module ValidModule(std::string_view text) {
  Result<ir::Module> module = ir::Parse(text);
  if (!module) throw std::invalid_argument(module.errors()[0].cause);
  const std::vector<std::string> problems = ir::Validate(*module);
  if (!problems.empty()) throw std::invalid_argument(Join(problems, "\n"));
  return std::move(*module);
}

}  // namespace kernlift::testing
