#include "translator/schedule/codegen/versioning.h"

#include <utility>

#include "translator/schedule/codegen/interleaving.h"
#include "translator/schedule/codegen/items.h"
#include "translator/schedule/codegen/share_loads.h"
#include "translator/schedule/codegen/widen.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

class VersionWriter {
 public:
  VersionWriter(ir::Module& module, const FastItem& fast)
      : module_(module),
        fast_(fast),
        coarsening_(fast.coarsening),
        kernel_{.name = module.functions[ir::kKernelFunction].name},
        code_(kernel_),
        first_(DeviceAxes(code_, fast.mapping)) {
    ValueId& position = first_.at(coarsening_.axis);
    const ValueId local_id = code_.Binary(Op::kAnd, position, code_.Number(coarsening_.stride - 1));
    position =
        code_.Add(code_.Times(code_.Binary(Op::kSub, position, local_id), coarsening_.lanes), local_id);
  }

  void Write() {
    coarsening_.overlaps ? RunWithRowEnd() : RunLanes();
    code_.End(ir::Exit::kReturn);
    module_.functions[ir::kKernelFunction] = std::move(kernel_);
  }

 private:
  // The work item of a row's last whole coarsening runs another, which ends with the row.
  void RunWithRowEnd() {
    const ValueId own = first_.at(coarsening_.axis);
    const ValueId lanes = code_.Number(coarsening_.lanes);
    const ValueId last = code_.Binary(Op::kSub, code_.Word(word::Extent(coarsening_.axis)), lanes);
    const ValueId is_last = code_.Below(code_.Binary(Op::kSub, last, own), lanes);
    const ValueId turns =
        code_.Select(is_last, code_.Int(2), code_.Make(Op::kConvert, ir::kI32, {code_.Below(own, last)}));
    code_.Repeat({turns, 1, 1}, [&](ValueId turn) {
      first_.at(coarsening_.axis) = code_.Select(code_.Compare(Op::kEq, turn, code_.Int(0)), own, last);
      RunLanes();
    });
  }

  void RunLanes() {
    const ir::Function item = module_.functions[ir::kKernelFunction];
    const Values last = AxesOf(code_.Number(coarsening_.lanes - 1));
    const ValueId is_inside = IsInside(code_, fast_.mapping, last);
    const ValueId is_special = code_.Binary(Op::kAnd, is_inside, IsInterior(last));
    const auto special = [&] { return Run(fast_.function, "items", fast_.blended); };
    const auto border = [&] { return code_.If(is_inside, [&] { return Run(item, "border_items", {}); }); };
    const ValueId is_done = (coarsening_.covers_border ? code_.If(is_special, special, border)
                                                       : code_.If(is_special, special))[0];
    // Those of a work item in the padding are all outside.
    code_.When(code_.Binary(Op::kAnd, code_.Not(is_done), IsInside(code_, fast_.mapping, first_)), [&] {
      code_.Repeat({code_.Number(coarsening_.lanes), 1, 1}, [&](ValueId lane) {
        const Values axes = AxesOf(lane);
        code_.When(IsInside(code_, fast_.mapping, axes), [&] { Call(item, "item", axes); });
      });
    });
  }

  Values AxesOf(ValueId lane) {
    Values axes = first_;
    axes[coarsening_.axis] = code_.Add(axes[coarsening_.axis], code_.Times(lane, coarsening_.stride));
    return axes;
  }

  ValueId IsInterior(const Values& last) {
    ValueId holds = code_.Bool(true);
    for (size_t axis = 0; axis < last.size() && fast_.is_for_interior; ++axis) {
      const ValueId has_begun = code_.Compare(Op::kLe, code_.Word(word::InteriorBegin(axis)), first_[axis]);
      const ValueId goes_on = code_.Below(last[axis], code_.Word(word::InteriorEnd(axis)));
      holds = code_.Binary(Op::kAnd, holds, code_.Binary(Op::kAnd, has_begun, goes_on));
    }
    return holds;
  }

  Values Call(ir::Function function, const char* name, const Values& axes) {
    function.name = name;
    function.is_item = function.results.empty();
    return code_.Call(module_, module_.functions.Add(std::move(function)), axes);
  }

  // Runs the whole coarsening, and gives whether that is the end of it.
  Values Run(ir::Function item, const char* name, const std::vector<ir::MemoryId>& blended) {
    if (coarsening_.lanes == 1) {
      Call(std::move(item), name, first_);
      return {code_.Bool(true)};
    }
    std::vector<Spread> spreads(first_.size(), Spread::kUniform);
    spreads[coarsening_.axis] = Spread::kConsecutive;
    ir::Function wide = Widen(module_, item, spreads, coarsening_.lanes, coarsening_.stride, blended);
    if (coarsening_.axis == 0 && coarsening_.stride == 1) JoinInterleaved(module_, coarsening_.lanes, wide);
    ShareLoads(wide);
    return Call(std::move(wide), name, first_);
  }

  ir::Module& module_;
  const FastItem& fast_;
  const Coarsening& coarsening_;
  ir::Function kernel_;
  Writer code_;
  Values first_;  // The axes of the coarsening's first item.
};

}  // namespace

void WriteVersions(ir::Module& module, const FastItem& fast) { VersionWriter(module, fast).Write(); }

}  // namespace kernlift::schedule
