#include "native/runtime/compile/ptx_repair.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "native/runtime/compile/ptx_registers.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

struct ComparisonNames {
  std::string_view usual;
  std::string_view only_unsigned;
};

constexpr auto kComparisonNames =
    std::to_array<ComparisonNames>({{"lt", "lo"}, {"le", "ls"}, {"gt", "hi"}, {"ge", "hs"}});

std::vector<size_t> PositionsOf(std::string_view word, std::string_view ptx) {
  std::vector<size_t> positions;
  for (size_t at = ptx.find(word); at != std::string_view::npos; at = ptx.find(word, at + 1))
    positions.push_back(at);
  return positions;
}

/// What the instructions of that name compare, as in `setp.lt.s32 %p1, %r1, 2;`, each with its place.
std::set<std::pair<int, std::string_view>> ComparedBy(std::string_view instruction, std::string_view ptx) {
  std::set<std::pair<int, std::string_view>> operands;
  for (const size_t at : PositionsOf(instruction, ptx)) {
    std::string_view rest = ptx.substr(at, ptx.find(';', at) - at);
    for (int place = 0; rest.find(',') != std::string_view::npos; ++place) {
      rest.remove_prefix(rest.find(',') + 1);
      operands.emplace(place, rest.substr(0, rest.find(',')));
    }
  }
  return operands;
}

std::string RenameUnsignedComparisons(std::string_view ptx) {
  std::string renamed(ptx);
  for (const int bits : {16, 32, 64}) {
    for (const auto& [usual, only_unsigned] : kComparisonNames) {
      const std::string instruction = Format("setp.{}.u{}", usual, bits);
      const auto with_sign = ComparedBy(Format("setp.{}.s{}", usual, bits), ptx);
      // One operand in common is enough, since the assembler sees through a copy of the other.
      if (std::ranges::none_of(ComparedBy(instruction, ptx),
                               [&](const auto& operand) { return with_sign.contains(operand); })) {
        continue;
      }
      for (const size_t at : PositionsOf(instruction, ptx))
        renamed.replace(at, instruction.size(), Format("setp.{}.u{}", only_unsigned, bits));
    }
  }
  return renamed;
}

}  // namespace

std::optional<std::string> RepairPtx(std::string_view ptx) {
  std::string repaired = ZeroUndefinedRegisters(RenameUnsignedComparisons(ptx));
  if (repaired == ptx) return std::nullopt;
  return repaired;
}

}  // namespace kernlift::runtime
