// Calls the installed translator, which must say that it cannot find the class.
#include <iostream>

#include "translator/api/declared_host.h"
#include "translator/api/program.h"

int main() {
  kernlift::DeclaredHost host("a/Gone", [](const std::string& /*name*/) { return std::nullopt; });
  std::cout << ToString(kernlift::Translate(host).errors().at(0));
}
