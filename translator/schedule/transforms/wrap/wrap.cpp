// Turns a remainder that wraps an index round once, as `(i + 1) % n` does, into a comparison and a
// subtraction. It serves a launch of one work group, whose loops have nothing to hide a division behind and
// no border to peel.

#include <algorithm>
#include <utility>

#include "translator/schedule/base/writer.h"
#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

struct WrapStep {
  static constexpr std::string_view kName = "wrap";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& fields) { fields("values", values); }

  void Apply(Rewrite& rewrite) const {
    ir::Function& kernel = rewrite.module.functions[ir::kKernelFunction];
    ir::Builder code(kernel);
    for (const ir::BlockId block : kernel.blocks.ids()) {
      code.MoveTo(block);
      for (ir::Instruction& each : std::exchange(kernel.blocks[block].instructions, {})) {
        if (each.op == Op::kRem && std::ranges::count(values, each.result()) > 0) {
          const ir::ValueId dividend = each.operands[0];
          const ir::ValueId divisor = each.operands[1];
          code.SetLocation(each.location);
          each.op = Op::kSelect;
          each.operands = {code.Compare(Op::kLt, dividend, divisor), dividend,
                           code.Binary(Op::kSub, dividend, divisor)};
        }
        kernel.blocks[block].instructions.push_back(std::move(each));
      }
    }
  }

  Values values;
};

std::string WrapBySubtracting(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  const bool is_one_group = launch.facts.global == launch.facts.local;
  if (is_one_group && launch.options.prove_checks && chosen.runs_as_written && !chosen.is_specialised &&
      !launch.survey.kernel().loops.all().empty() && !launch.ranges.short_remainders.empty())
    chosen.Add(WrapStep{launch.ranges.short_remainders});
  return "";
}

std::string DescribeWrapping(const Candidate& chosen) {
  return chosen.schedule.All<WrapStep>().empty() ? "" : "an index that wraps round needs no division";
}

}  // namespace

extern const Transformation kWrap{.title = "wrapping",
                                  .step = kSyntaxOf<WrapStep>,
                                  .refine = WrapBySubtracting,
                                  .describe = DescribeWrapping};

}  // namespace kernlift::schedule
