#include "translator/schedule/transforms/row_vectors/write.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

constexpr size_t kWidestVector = 16;
// A store that fills one of these spares the cache from fetching it.
constexpr size_t kWholeSectorBytes = 32;

// The values that an iteration will have, computed ahead of it from the header's parameters.
class Forecast {
 public:
  Forecast(const analysis::Structure& source, ir::LoopId loop, Writer& code, Values parameters)
      : source_(source), loop_(loop), code_(code), parameters_(std::move(parameters)) {}

  ValueId At(size_t iteration, ValueId value) {
    if (!source_.IsDefinedIn(loop_, value)) return value;
    if (const auto known = known_.find({iteration, value}); known != known_.end()) return known->second;
    const analysis::Definition& definition = source_.definitions[value];
    if (definition.instruction == nullptr) {
      return iteration == 0 ? parameters_[definition.position]
                            : At(iteration - 1, BackEdgeOf(source_, loop_).arguments[definition.position]);
    }
    Values operands = definition.instruction->operands;
    for (ValueId& operand : operands) operand = At(iteration, operand);
    return known_[{iteration, value}] =
               code_.Copy(*definition.instruction, {source_.function.values[value].type}, operands)[0];
  }

 private:
  const analysis::Structure& source_;
  ir::LoopId loop_;
  Writer& code_;
  Values parameters_;
  std::map<std::pair<size_t, ValueId>, ValueId> known_;
};

class RowVectorWriter {
 public:
  RowVectorWriter(const RowVectors& vectors, const ir::Module& module, const analysis::Structure& source,
                  ir::Function& item)
      : vectors_(vectors),
        module_(module),
        source_(source),
        loop_(source.loops.Innermost(vectors.header)),
        test_(source.function.blocks[vectors.test].terminator),
        staying_(source.loops.Contains(loop_, test_.edges.at(0).target) ? 0 : 1),
        item_(item),
        code_(item) {}

  void Write() {
    const BlockId top = AddHeader();
    RedirectEntries(source_, loop_, vectors_.aligns ? Align(top) : top, item_);
    code_.MoveTo(top);
    const Values parameters = item_.blocks[top].parameters;
    Forecast forecast(source_, loop_, code_, parameters);
    ValueId fits = code_.Bool(true);
    for (size_t i = 0; i < vectors_.iterations; ++i) fits = Both(fits, GoesOn(forecast, i));
    Values firsts;
    for (const RowVectors::Row& row : vectors_.rows) {
      // A check may end the loop before the row does.
      firsts.push_back(forecast.At(0, row.index));
      fits = Both(fits, code_.Holds(module_, row.memory, firsts.back(), code_.Number(vectors_.iterations)));
    }
    const BlockId fetch = code_.AddBlock();
    code_.Branch(fits, {fetch}, {vectors_.header, parameters});
    code_.MoveTo(fetch);
    for (size_t row = 0; row < firsts.size(); ++row)
      elements_.push_back(Fetch(vectors_.rows[row], firsts[row]));

    const BlockId flush = AddHeader();
    code_.Jump(NextBlock(), parameters);
    for (size_t i = 0; i < vectors_.iterations; ++i) Iterate(i, flush);
    code_.MoveTo(flush);
    for (size_t row = 0; row < firsts.size(); ++row) Flush(vectors_.rows[row], firsts[row], elements_[row]);
    code_.Jump(top, item_.blocks[flush].parameters);
  }

 private:
  BlockId NextBlock() const { return static_cast<BlockId>(item_.blocks.size()); }
  Primitive ElementOf(const RowVectors::Row& row) const { return module_.memories[row.memory].element; }
  ValueId Both(ValueId left, ValueId right) { return code_.Binary(Op::kAnd, left, right); }

  BlockId AddHeader() {
    const BlockId block = code_.AddBlock();
    code_.AddParameters(block, code_.TypesOf(source_.function.blocks[vectors_.header].parameters));
    return block;
  }

  ValueId GoesOn(Forecast& forecast, size_t iteration) {
    const ValueId condition = forecast.At(iteration, test_.operands[0]);
    return staying_ == 0 ? condition : code_.Not(condition);
  }

  // One that is known to go round again, and then leads to `next`. Gives the copies of its values.
  std::map<ValueId, ValueId> AppendIteration(BlockId next) {
    Decide(item_.blocks[vectors_.test].terminator, staying_);
    std::map<ValueId, ValueId> copies = CopyIteration(source_.loops[loop_].blocks, next, item_);
    item_.blocks[vectors_.test].terminator = test_;
    return copies;
  }

  // A loop of single iterations that goes on to `top` where the first row starts a sector.
  BlockId Align(BlockId top) {
    const BlockId header = AddHeader();
    item_.blocks[header].unroll = 1;
    code_.MoveTo(header);
    const Values parameters = item_.blocks[header].parameters;
    Forecast forecast(source_, loop_, code_, parameters);
    const size_t unit =
        std::min<size_t>(vectors_.iterations, kWholeSectorBytes / SizeOf(ElementOf(vectors_.rows[0])));
    const ValueId rest =
        code_.Binary(Op::kAnd, forecast.At(0, vectors_.rows[0].index), code_.Number(unit - 1));
    const ValueId is_early = Both(code_.Compare(Op::kNe, rest, code_.Int(0)), GoesOn(forecast, 0));
    code_.Branch(is_early, {NextBlock(), parameters}, {top, parameters});
    AppendIteration(header);
    return header;
  }

  // Calls `use(offset, type)` for each of the vectors that cover a vectors's elements.
  template <typename Use>
  void ForEachVector(const RowVectors::Row& row, const Use& use) const {
    for (size_t done = 0; done < vectors_.iterations;) {
      const size_t lanes = std::bit_floor(std::min(kWidestVector, vectors_.iterations - done));
      use(done, ir::Type{ir::TypeOf(ElementOf(row)).kind, static_cast<uint8_t>(lanes)});
      done += lanes;
    }
  }

  // What no iteration reads is dropped later.
  Values Fetch(const RowVectors::Row& row, ValueId first) {
    Values elements;
    ForEachVector(row, [&](size_t offset, ir::Type type) {
      const ValueId vector = code_.Make(Op::kLoad, type, {code_.Plus(first, offset)}, row.memory);
      for (size_t lane = 0; lane < type.lanes; ++lane)
        elements.push_back(type.lanes == 1 ? vector : code_.Make(Op::kExtract, {type.kind}, {vector}, lane));
    });
    return elements;
  }

  void Flush(const RowVectors::Row& row, ValueId first, const Values& elements) {
    if (!row.is_stored) return;
    ForEachVector(row, [&](size_t offset, ir::Type type) {
      const auto begin = elements.begin() + static_cast<ptrdiff_t>(offset);
      const ValueId vector =
          type.lanes == 1 ? *begin : code_.Make(Op::kPack, type, Values(begin, begin + type.lanes));
      code_.Do(Op::kStore, {code_.Plus(first, offset), vector}, row.memory);
    });
  }

  void Iterate(size_t iteration, BlockId flush) {
    const size_t first = item_.blocks.size();
    const size_t end = first + source_.loops[loop_].blocks.size();
    const auto copies =
        AppendIteration(iteration + 1 == vectors_.iterations ? flush : static_cast<BlockId>(end));
    for (size_t block = first; block < end; ++block) {
      code_.MoveTo(static_cast<BlockId>(block));
      for (ir::Instruction& instruction : std::exchange(item_.blocks[code_.block()].instructions, {})) {
        if (!Delay(instruction, iteration)) {
          Forward(instruction, iteration, copies);
          item_.blocks[code_.block()].instructions.push_back(std::move(instruction));
        }
      }
    }
  }

  // Takes a store to a row into that row's elements.
  bool Delay(const ir::Instruction& store, size_t iteration) {
    if (store.op != Op::kStore || !IsInVector(store, vectors_)) return false;
    const auto row = std::ranges::find(vectors_.rows, store.As<ir::MemoryId>(), &RowVectors::Row::memory);
    elements_[row - vectors_.rows.begin()][iteration] = code_.AsStored(store.operands[1], ElementOf(*row));
    return true;
  }

  // Turns a load of one of the vectors's elements into that element. Those beyond its ends are still in
  // memory.
  void Forward(ir::Instruction& load, size_t iteration, const std::map<ValueId, ValueId>& copies) {
    for (size_t row = 0; load.op == Op::kLoad && row < vectors_.rows.size(); ++row) {
      for (const auto& [value, offset] : vectors_.rows[row].loads) {
        const int64_t position = static_cast<int64_t>(iteration) + offset;
        if (copies.at(value) != load.result() || position < 0 || position >= vectors_.iterations) continue;
        const ValueId element = elements_[row][static_cast<size_t>(position)];
        load = {Op::kSelect, {code_.Bool(true), element, element}, load.results};
      }
    }
  }

  const RowVectors& vectors_;
  const ir::Module& module_;
  const analysis::Structure& source_;
  ir::LoopId loop_;
  ir::Terminator test_;
  size_t staying_;
  ir::Function& item_;
  Writer code_;
  std::vector<Values> elements_;  // Of each row, as the iterations so far have left them.
};

}  // namespace

void WriteRowVectors(const RowVectors& vectors, const ir::Module& module, ir::Function& item) {
  const ir::Function original = item;
  const analysis::Structure source(original);
  if (source.cfg.IsReachable(vectors.header)) RowVectorWriter(vectors, module, source, item).Write();
}

bool IsInVector(const ir::Instruction& access, const RowVectors& vectors) {
  return std::ranges::any_of(vectors.rows, [&](const RowVectors::Row& row) {
    if (access.op == Op::kStore) return row.is_stored && row.memory == access.As<ir::MemoryId>();
    return std::ranges::count(row.loads, access.result(), &RowVectors::Load::value) > 0;
  });
}

}  // namespace kernlift::schedule
