#include "translator/emit/faults.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "translator/ir/walk.h"
#include "translator/types/fault.h"

namespace kernlift::emit {

Faults::Faults(const ir::Module& module, const Usage& usage, bool has_longs)
    : module_(module), usage_(usage), has_longs_(has_longs), places_(module.functions.size(), -1) {
  IdVector<ir::FunctionId, std::vector<int32_t>> calls(module.functions.size());
  for (const ir::FunctionId id : std::views::reverse(usage.callees_first)) {
    if (usage.functions[id].is_users && usage.functions[id].may_fault) {
      places_[id] = static_cast<int32_t>(callers_.size());
      callers_.push_back(static_cast<int32_t>(std::bit_width(calls[id].size() / 2 - 1)));
      callers_.insert(callers_.end(), calls[id].begin(), calls[id].end());
    }
    ir::ForEachInstruction(module.functions[id], [&](const ir::Instruction& call) {
      if (call.op != ir::Op::kCall) return;
      std::vector<int32_t>& of_callee = calls[call.As<ir::FunctionId>()];
      call_numbers_[&call] = of_callee.size() / 2;
      of_callee.insert(of_callee.end(), {static_cast<int32_t>(call.location), places_[id]});
    });
  }
}

std::string Faults::PathFor(const ir::Instruction& call, ir::FunctionId caller) const {
  const size_t number = call_numbers_.at(&call);
  if (!TakesPath(caller)) return std::to_string(number);
  const int32_t bits = callers_.at(places_[call.As<ir::FunctionId>()]);
  return bits == 0 ? "kl_path" : Format("kl_path << {} | {}", bits, number);
}

std::string Faults::Record(const std::string& record, ir::SiteId site, const std::string& location,
                           ir::FunctionId function, const std::vector<Expression>& operands) {
  constexpr size_t kIds = 3;
  const size_t values = std::min(operands.size() - kIds, FaultRecord::kMaxValues);
  const std::string name = Format("kl_fault{}{}", values, TakesPath(function) ? "_in" : "");
  std::string arguments = Format("{}, {}, {}", record, Index(site) + 1, location);
  for (size_t i = operands.size() - kIds; i < operands.size(); ++i) arguments += ", " + operands[i].text;
  std::string parameters;
  std::string steps;
  for (size_t i = 0; i < values; ++i) {
    arguments += ", " + BitsOf(operands[i]);
    parameters += Format(", {} value{}", BitsType(), i);
    steps += Format("  record->values[{0}] = value{0};\n", i);
  }
  if (TakesPath(function)) {
    arguments += Format(", {}, kl_path", places_[function]);
    parameters += ", int place, " + PathParameter();
    steps += "  kl_unwind(record, place, kl_path);\n";
  }
  functions_[name] =
      Format(R"({}void {}(global kl_fault_record* record, int site, int location, int x, int y, int z{}) {{
  if (!kl_claim(record, site)) return;
  record->location = location;
  record->item[0] = x;
  record->item[1] = y;
  record->item[2] = z;
{}}})",
             TakesPath(function) ? "__attribute__((noinline))\n" : "", name, parameters, steps);
  return Format("{}({})", name, arguments);
}

std::vector<std::string> Faults::Definitions() const {
  if (functions_.empty()) return {};
  std::vector<std::string> definitions{Format(R"(typedef struct {{
  int site, location, item[3], call_count;
  {} values[{}];
  int calls[{}];
}} kl_fault_record;)",
                                              BitsType(), FaultRecord::kMaxValues, FaultRecord::kMaxCalls),
                                       Claim()};
  if (!callers_.empty()) definitions.insert(definitions.end(), {Macros(), Unwind()});
  for (const auto& [name, text] : functions_) definitions.push_back(text);
  return definitions;
}

// The outermost calls of a very deep path have been shifted out.
std::string Faults::Unwind() const {
  std::string table;
  for (size_t i = 0; i < callers_.size(); ++i)
    table += Format("{}{},", i % 16 == 0 ? "\n  " : " ", callers_[i]);
  return Format(R"(constant int kl_callers[] = {{{}
}};

void kl_unwind(global kl_fault_record* record, int place, {}) {{
  int count = 0;
  for (int left = 8 * sizeof kl_path; place >= 0 && count < {} && kl_callers[place] <= left; ++count) {{
    const int bits = kl_callers[place];
    const int call = place + 1 + 2 * (int)(kl_path & ((1 << bits) - 1));
    record->calls[count] = kl_callers[call];
    place = kl_callers[call + 1];
    kl_path >>= bits;
    left -= bits;
  }}
  record->call_count = count;
}})",
                table, PathParameter(), FaultRecord::kMaxCalls);
}

std::string Faults::Macros() const {
  std::string flags = "#define KL_STOP(flag) flag = 1\n#define KL_HAS_STOPPED(flag) flag";
  if (usage_.outlives_faults) return flags;
  return Format(R"(#ifdef __NV_CL_C_VERSION
#define KL_STOP(flag) asm volatile("exit;"); __builtin_unreachable()
#define KL_HAS_STOPPED(flag) 0
#else
{}
#endif)",
                flags);
}

// An item that stops for a class or bails out is half done, so no other item's fault may hide that.
std::string Faults::Claim() const {
  std::string overruling;
  for (const ir::SiteId site : module_.sites.ids()) {
    if (module_.sites[site].AwaitsClass() || module_.sites[site].BailsOut())
      overruling += Format("  if (site == {}) atomic_xchg(&record->site, site);\n", Index(site) + 1);
  }
  return Format(R"(int kl_claim(global kl_fault_record* record, int site) {{
  if (atomic_cmpxchg(&record->site, 0, site) == 0) return 1;
{}  return 0;
}})",
                overruling);
}

std::string Faults::BitsOf(const Expression& value) const {
  switch (value.type.kind) {
    case ir::Kind::kF64: return Format("as_{}({})", BitsType(), value.text);
    case ir::Kind::kF32:
      return Format(fmt::runtime(has_longs_ ? "as_uint({})" : "(int2)(as_int({}), 0)"), value.text);
    default: return has_longs_ ? value.text : Format("(int2)({0}, {0} >> 31)", value.At(Precedence::kUnary));
  }
}

}  // namespace kernlift::emit
