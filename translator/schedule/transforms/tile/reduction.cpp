#include <algorithm>
#include <utility>

#include "translator/ir/typing.h"
#include "translator/passes/edit.h"
#include "translator/schedule/transforms/tile/reduction_shapes.h"
#include "translator/schedule/transforms/tile/tile_writer.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The late part of the step: it takes the terms after its other parameters.
Outline WithTermsGiven(Outline outline) {
  Writer code(outline.step);
  passes::Replacements given;
  for (const ValueId term : outline.terms)
    given.Set(term, code.AddParameter(ir::kEntryBlock, code.TypeOf(term)));
  given.ApplyTo(outline.step);
  return outline;
}

class CooperativeReduction : TileWriter {
 public:
  CooperativeReduction(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled, const Runs& runs,
                       const Outline& outline)
      : TileWriter(module, mapping, tiled, WithTermsGiven(outline)),
        runs_(runs),
        teams_(WorkersOf(tile_) / tile_.group[0]),
        stride_(RowOfTerms(tile_)) {
    for (const ValueId term : outline.terms) {
      const auto& [type, name] = outline.step.values[term];
      stages_.push_back(
          {term, type, AddMemory(name + " terms", ir::Space::kLocal, type, stride_ * tile_.group[0])});
    }
    early_ = module_.functions.Add(EarlyPart(outline.step));
    for (uint32_t operand = 0; operand < sources_.size(); ++operand) {
      const auto has_it = [&](const Strip& strip) { return std::ranges::count(strip.operands, operand) > 0; };
      if (std::ranges::none_of(runs_.strips, has_it)) loose_.push_back(operand);
    }
  }

  void Write() {
    TakePlace();
    const ValueId origin = code_.Times(code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 0), tile_.group[0]);
    x_ = code_.Add(origin, column_);
    y_ = code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 1);
    const Values started = Start(x_, y_);
    FinishStarting();
    iterations_ = IterationsOfBlock({origin, y_}, {code_.Number(tile_.group[0]), code_.Int(1)});
    const Values fetched = code_.If(works_, [&] { return Fetch(code_.Int(0)); });
    const Values last =
        code_.For({code_.Plus(iterations_[1], tile_.depth), tile_.depth, 1}, started + fetched,
                  [&](ValueId done, const Values& state) { return RunStage(done, started, state); });
    code_.When(combines_, [&] { Finish(x_, y_, last); });
    Install();
  }

 private:
  // One term's values for two stages lie in local memory, in a row for each item.
  struct Stage {
    ValueId term;
    ir::Type type;
    ir::MemoryId memory;
  };

  // The first work items each combine an item's terms. The workers are spread over the items and the teams.
  void TakePlace() {
    const uint32_t items = tile_.group[0];
    const auto local = [&](size_t axis) { return code_.Make(Op::kDeviceLocalId, ir::kI32, {}, axis); };
    const ValueId member = code_.Add(code_.Times(local(1), items), local(0));
    const ValueId first_worker = code_.Number(tile_.GroupSize() - WorkersOf(tile_));
    works_ = code_.Compare(Op::kLe, first_worker, member);
    combines_ = code_.Below(member, code_.Number(items));
    const ValueId worker = code_.Remainder(code_.Binary(Op::kSub, member, first_worker), WorkersOf(tile_));
    const uint32_t abreast = std::min(runs_.abreast, teams_);
    team_ = code_.Add(code_.Remainder(worker, abreast),
                      code_.Times(code_.Quotient(worker, abreast * items), abreast));
    column_ = code_.Remainder(code_.Select(works_, code_.Quotient(worker, abreast), member), items);
  }

  // The workers compute the stage that begins after `done` iterations, and the one before is combined.
  // `state` is the item's, and then what a worker has fetched.
  Values RunStage(ValueId done, const Values& started, const Values& state) {
    const auto item = [&] { return Values(state.begin(), state.begin() + std::ssize(started)); };
    const Values ahead(state.begin() + std::ssize(started), state.end());
    const auto compute = [&] { return item() + ComputeStage(done, started, ahead); };
    const auto combine = [&] {
      const ValueId has_terms = code_.Binary(Op::kAnd, combines_, code_.Compare(Op::kNe, done, code_.Int(0)));
      const ValueId before = code_.Binary(Op::kSub, done, code_.Number(tile_.depth));
      const Values next = code_.If(
          has_terms, [&] { return Combine(before, item()); }, item);
      // Keeping the workers' operands would leave it too few registers to load its terms ahead.
      return next + code_.Zeros(code_.TypesOf(ahead));
    };
    Values next = code_.If(works_, compute, combine);
    code_.Do(Op::kBarrier, {}, ir::kLocalFence);
    return next;
  }

  // The step without its results. It takes a place after its other parameters, and stores each term there
  // that it comes to.
  ir::Function EarlyPart(ir::Function step) const {
    step.name = "terms";
    step.results.clear();
    Writer code(step);
    const ValueId place = code.AddParameter(ir::kEntryBlock, ir::kI32);
    const auto store = [&](ValueId value) {
      const auto stage = std::ranges::find(stages_, value, &Stage::term);
      if (stage != stages_.end()) code.StoreKept(stage->memory, place, value);
    };
    for (const ir::BlockId id : step.blocks.ids()) {
      code.MoveTo(id);
      const std::vector<ir::Instruction> instructions = std::exchange(step.blocks[id].instructions, {});
      std::ranges::for_each(step.blocks[id].parameters, store);
      for (const ir::Instruction& instruction : instructions) {
        step.blocks[id].instructions.push_back(instruction);
        std::ranges::for_each(instruction.results, store);
      }
      if (step.blocks[id].terminator.exit == ir::Exit::kReturn) code.End(ir::Exit::kReturn);
    }
    return step;
  }

  // Of the stage that begins after so many iterations: how many it has, and where their terms begin.
  ValueId LengthOfStage(ValueId done) {
    return code_.Binary(Op::kMin, code_.Binary(Op::kSub, iterations_[1], done), code_.Number(tile_.depth));
  }
  ValueId PlaceOfStage(ValueId done) {
    return code_.Add(code_.Times(column_, stride_), code_.Binary(Op::kAnd, done, code_.Number(tile_.depth)));
  }

  // In a *round*, each worker computes `unroll` terms. The teams take its runs in turn. This gives where one
  // of this worker's runs begins in its round.
  ValueId OffsetOf(size_t run) {
    return code_.Plus(code_.Times(team_, runs_.length), run * runs_.length * teams_);
  }
  size_t RunsOfRound() const { return tile_.unroll / runs_.length; }

  // Starts this worker's loads for the round that begins after so many iterations.
  Values Fetch(ValueId round) {
    const auto index_of = [&](const Source& source, ValueId counter) {
      return IndexOf(source, source.axis == 0 ? x_ : y_, counter);
    };
    // Past the end it reads the last run again, which is in the cache. Those terms are never combined.
    const ValueId last_run = code_.Binary(Op::kAnd, code_.Add(iterations_[1], code_.Int(-1)),
                                          code_.Int(-static_cast<int32_t>(runs_.length)));
    Values fetched;
    for (size_t run = 0; run < RunsOfRound(); ++run) {
      const ValueId counter =
          code_.Add(iterations_[0], code_.Binary(Op::kMin, code_.Add(round, OffsetOf(run)), last_run));
      for (const auto& [members, lanes] : runs_.strips) {
        const Source& source = sources_[members[0]];
        const ValueId last =
            code_.Binary(Op::kSub, code_.Word(word::Length(Index(source.memory))), code_.Number(lanes));
        const ir::Type piece{source.type.kind, static_cast<uint8_t>(std::min(lanes, Tile::kRun))};
        for (size_t element = 0; element < runs_.length * members.size(); element += lanes) {
          const ValueId index = code_.Plus(index_of(source, counter), element);
          fetched.push_back(code_.Make(Op::kLoadPiece, piece,
                                       {code_.Select(code_.Below(index, last), index, last)}, source.memory));
        }
      }
      for (const uint32_t operand : loose_) {
        for (size_t i = 0; i < runs_.length; ++i)
          fetched.push_back(
              LoadClamped(sources_[operand], index_of(sources_[operand], code_.Plus(counter, i))));
      }
    }
    return fetched;
  }

  ValueId ElementOf(ValueId piece, size_t position, const Source& source) {
    const Primitive element = module_.memories[source.memory].element;
    const size_t per_word = std::max<size_t>(4 / SizeOf(element), 1);
    const ValueId word = code_.Make(Op::kExtract, source.type, {piece}, position / per_word);
    if (per_word == 1) return word;
    // From a cast to a narrow type, NVIDIA would convert to a float at a quarter of the speed.
    const size_t bits = 8 * SizeOf(element);
    const ValueId on_top = code_.Binary(Op::kShl, word, code_.Number(32 - bits * (position % per_word + 1)));
    const bool is_unsigned = element == Primitive::kChar || element == Primitive::kBoolean;
    return code_.Binary(is_unsigned ? Op::kUshr : Op::kShr, on_top, code_.Number(32 - bits));
  }

  // Takes one run's part of what `Fetch` gave, and gives the operands of each of its iterations.
  std::vector<Values> TakeRun(Values::const_iterator& fetched) {
    std::vector operands(runs_.length, Values(sources_.size()));
    for (const auto& [members, lanes] : runs_.strips) {
      for (size_t i = 0; i < runs_.length * members.size(); ++i) {
        operands[i / members.size()][members[i % members.size()]] =
            ElementOf(*fetched, i % lanes, sources_[members[0]]);
        if ((i + 1) % lanes == 0) ++fetched;
      }
    }
    for (const uint32_t operand : loose_) {
      for (Values& iteration : operands) iteration[operand] = *fetched++;
    }
    return operands;
  }

  // Each round ends by fetching for the next, so those loads are all in flight while the group waits.
  Values ComputeStage(ValueId done, const Values& item, const Values& ahead) {
    const uint32_t length = teams_ * tile_.unroll;
    return code_.For({LengthOfStage(done), length, 1}, ahead, [&](ValueId turn, const Values& fetched) {
      const ValueId round = code_.Add(done, turn);
      const ValueId own = code_.Add(code_.Add(PlaceOfStage(done), turn), OffsetOf(0));
      const ValueId counter = code_.Add(code_.Add(iterations_[0], round), OffsetOf(0));
      auto next = fetched.begin();
      for (size_t run = 0; run < RunsOfRound(); ++run) {
        const std::vector<Values> operands = TakeRun(next);
        for (size_t i = 0; i < runs_.length; ++i) {
          const size_t offset = run * runs_.length * teams_ + i;
          // A driver merges the stores of a run only if it knows that their places do not wrap.
          const ValueId place = code_.Make(Op::kAdd, ir::kI32, {own, code_.Number(offset)}, ir::kNoWrap);
          code_.Call(
              module_, early_,
              AxesAt(x_, y_) + Values{code_.Plus(counter, offset)} + item + operands[i] + Values{place});
        }
      }
      return Fetch(code_.Plus(round, length));
    });
  }

  Values Combine(ValueId done, const Values& item) {
    const uint32_t batch = std::min(runs_.batch, tile_.depth);
    return code_.ForInBatches(LengthOfStage(done), batch, item, [&](ValueId turn, Values next) {
      // An operand that the late part uses is a term.
      Values given;
      for (const Source& source : sources_) given.push_back(code_.Constant(source.type, 0));
      for (const Stage& stage : stages_)
        given.push_back(code_.LoadKept(stage.memory, code_.Add(PlaceOfStage(done), turn), stage.type));
      Step(x_, y_, code_.Add(code_.Add(iterations_[0], done), turn), given, next);
      return next;
    });
  }

  const Runs& runs_;
  uint32_t teams_;               // The workers of each item.
  uint32_t stride_;              // From one item's terms to the next one's.
  std::vector<uint32_t> loose_;  // The operands that are in no strip.
  std::vector<Stage> stages_;
  ir::FunctionId early_{};
  std::array<ValueId, 2> iterations_{};  // The block's first, and how many it has.
  // What this work item does.
  ValueId works_{};
  ValueId combines_{};
  ValueId team_{};
  // The position of its item: within the group, and along the two axes.
  ValueId column_{};
  ValueId x_{};
  ValueId y_{};
};

}  // namespace

void ReduceCooperatively(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled) {
  if (!tiled.runs) KL_UNREACHABLE();
  CooperativeReduction(module, mapping, tiled, *tiled.runs, OutlineLoop(module, tiled)).Write();
}

}  // namespace kernlift::schedule
