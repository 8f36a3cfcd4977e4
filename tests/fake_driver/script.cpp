#include "tests/fake_driver/script.h"

#include <fstream>
#include <sstream>

namespace fake {
namespace {

std::string ReadHex(std::istream& words) {
  std::string hex;
  words >> hex;
  std::string bytes;
  for (size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

void ReadTrait(const std::string& keyword, std::istream& words, Actor& actor) {
  if (keyword == "info") {
    cl_uint name = 0;
    words >> name;
    actor.info[name] = ReadHex(words);
  }
  if (keyword == "fail-builds") actor.build_log = ReadHex(words);
  if (keyword == "lose-kernels") actor.loses_kernels = true;
  if (keyword == "skip-launches") actor.skips_launches = true;
  if (keyword == "hasty-waits") actor.has_hasty_waits = true;
  if (keyword == "kernel-group-limit") words >> actor.kernel_group_limit;
}

}  // namespace

Script ReadScript(const std::string& file, const cl_icd_dispatch* table) {
  Script script;
  Actor* platform = nullptr;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string keyword;
    words >> keyword;
    if (keyword == "platform") {
      platform = &script.actors.emplace_back(Actor{.table = table});
    } else if (keyword == "device") {
      script.actors.push_back({.table = table, .platform = platform});
    } else if (keyword == "rule") {
      Rule& rule = (script.actors.empty() ? script.rules : script.actors.back().rules).emplace_back();
      words >> rule.call >> rule.first >> rule.last >> rule.action;
    } else {
      ReadTrait(keyword, words, script.actors.back());
    }
  }
  return script;
}

}  // namespace fake
