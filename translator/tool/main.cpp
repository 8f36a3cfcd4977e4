#include <iostream>
#include <string>
#include <vector>

#include "translator/tool/command.h"

int main(int argc, char** argv) {
  return kernlift::tool::RunCommand(std::vector<std::string>(argv + 1, argv + argc), std::cout, std::cerr);
}
