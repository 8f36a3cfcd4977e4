#include "translator/emit/faults.h"

#include <algorithm>

#include "translator/api/fault.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

/// Stores the parameters of a `Signature` but for the site.
std::string StoreDetails(size_t values) {
  std::string text = "  to->location = location;\n  to->item[0] = x;\n  to->item[1] = y;\n  to->item[2] = z;\n";
  for (size_t i = 0; i < values; ++i) text += Format("  to->values[{0}] = value{0};\n", i);
  return text;
}

}  // namespace

std::string Faults::Record(const std::string& record, const ir::Instruction& check,
                           const std::vector<Expression>& operands) {
  const auto [values, name, heading, call] = Sign("fault", "global kl_fault_record*", record, check, operands);
  if (!functions_.contains(name))
    functions_[name] = Format("{} {{\n  if (!kl_claim(to, site)) return;\n{}}}", heading, StoreDetails(values));
  return call;
}

std::string Faults::Defer(const std::string& pending, const ir::Instruction& check,
                          const std::vector<Expression>& operands) {
  const auto [values, name, heading, call] = Sign("defer", "kl_pending_fault*", pending, check, operands);
  most_pending_values_ = std::max(most_pending_values_, values);
  if (!functions_.contains(name))
    functions_[name] = Format("{} {{\n  to->site = site;\n{}}}", heading, StoreDetails(values));
  return call;
}

std::string Faults::AddCaller(const std::string& pending, ir::LocationId location) {
  functions_["kl_called_from"] = Format(R"(void kl_called_from(kl_pending_fault* fault, int location) {{
  if (fault->call_count < {}) fault->calls[fault->call_count++] = location;
}})",
                                        FaultRecord::kMaxCalls);
  return Format("kl_called_from({}, {})", pending, static_cast<int32_t>(location));
}

// Callees are written first, so every value is known by now.
std::string Faults::RecordPending(const std::string& record, const std::string& pending) {
  std::string copies;
  for (size_t i = 0; i < most_pending_values_; ++i) copies += Format("    to->values[{0}] = fault->values[{0}];\n", i);
  functions_["kl_record_pending"] = Format(R"(void kl_record_pending(global kl_fault_record* to, kl_pending_fault* fault) {{
  if (kl_claim(to, fault->site)) {{
    to->location = fault->location;
    to->item[0] = fault->item[0];
    to->item[1] = fault->item[1];
    to->item[2] = fault->item[2];
{}    to->call_count = fault->call_count;
    for (int i = 0; i < fault->call_count; ++i) to->calls[i] = fault->calls[i];
  }}
  fault->site = {};
  fault->call_count = 0;
}})",
                                           copies, kRecorded);
  return Format("kl_record_pending({}, {})", record, pending);
}

std::vector<std::string> Faults::Definitions() const {
  if (functions_.empty()) return {};
  const auto type = [&](size_t values, const std::string& calls, std::string_view name) {
    return Format("typedef struct {{\n  int site, location, item[3], call_count;\n  {} values[{}];\n  {};\n}} {};",
                  BitsType(), values, calls, name);
  };
  std::vector<std::string> definitions{
      type(FaultRecord::kMaxValues, Format("int calls[{}]", FaultRecord::kMaxCalls), "kl_fault_record"),
      // An array at an unknown index would keep the whole context out of registers.
      type(most_pending_values_, "private int* calls", "kl_pending_fault"), Claim()};
  for (const auto& [name, text] : functions_) definitions.push_back(text);
  return definitions;
}

Faults::Signature Faults::Sign(std::string_view stem, std::string_view target_type, const std::string& target,
                               const ir::Instruction& check, const std::vector<Expression>& operands) const {
  constexpr size_t kIds = 3;
  const size_t values = std::min(operands.size() - kIds, FaultRecord::kMaxValues);
  const std::string name = Format("kl_{}{}", stem, values);
  std::string parameters = Format("{} to, int site, int location, int x, int y, int z", target_type);
  std::string arguments = Format("{}, {}, {}", target, check.As<size_t>() + 1, static_cast<int32_t>(check.location));
  for (size_t i = operands.size() - kIds; i < operands.size(); ++i) arguments += ", " + operands[i].text;
  for (size_t i = 0; i < values; ++i) {
    parameters += Format(", {} value{}", BitsType(), i);
    arguments += ", " + BitsOf(operands[i]);
  }
  return {values, name, Format("void {}({})", name, parameters), Format("{}({})", name, arguments)};
}

// An item that stops for a class or a thread is half done, so no other item's fault may hide that.
std::string Faults::Claim() const {
  std::string overruling;
  for (const ir::SiteId site : module_.sites.ids()) {
    if (module_.sites[site].AwaitsClass() || module_.sites[site].AwaitsThread())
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
    case ir::Kind::kF32: return Format(fmt::runtime(has_longs_ ? "as_uint({})" : "(int2)(as_int({}), 0)"), value.text);
    default: return has_longs_ ? value.text : Format("(int2)({0}, {0} >> 31)", value.At(Precedence::kUnary));
  }
}

}  // namespace kernlift::emit
