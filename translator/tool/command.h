#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace kernlift::tool {

/// `kernlift-translate`. Gives 0, 1 if the input is refused, or 2 if the arguments are.
int RunCommand(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& errors);

}  // namespace kernlift::tool
