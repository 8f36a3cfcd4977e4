// Times the schedules that are offered for typical launches, to compare them with the cost model's estimates.
//   schedule_sweep [NAME]              Measures the problems whose names contain NAME.
//   schedule_sweep --build PART PARTS  Only builds a share of the variants, for a driver that caches them.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <random>

#include "tests/translator/kernels/nests.h"
#include "tests/translator/schedule/rig.h"
#include "translator/ir/printer.h"
#include "translator/schedule/planner.h"
#include "translator/support/format.h"

namespace kernlift::testing {
namespace {

using Problems = std::vector<std::pair<std::string, Problem>>;

void AddProducts(Problems& problems) {
  using Span = ProductShape::Span;
  const auto add = [&](std::string_view kind, const ProductShape& shape) {
    problems.emplace_back(Format("{} {}x{}x{}{}", kind, shape.rows, shape.depth, shape.columns,
                                 shape.batches > 1 ? Format(" in {} batches", shape.batches) : ""),
                          Product(shape));
  };
  for (const int32_t side : {64, 256, 512, 768, 1023, 1536, 2048, 4096}) add("product", {side, side, side});
  for (const ProductShape& thin : std::vector<ProductShape>{{32, 65536, 32},
                                                            {64, 784, 128},
                                                            {4097, 1025, 33},
                                                            {65536, 512, 4},
                                                            {4096, 4, 4096},
                                                            {4096, 16, 4096},
                                                            {4096, 64, 4096},
                                                            {8, 4096, 4096},
                                                            {128, 8192, 128},
                                                            {16384, 784, 10},
                                                            {16384, 100, 128},
                                                            {48, 48, 48, 2048},
                                                            {8, 8, 8, 65536},
                                                            {16, 16, 16, 16384},
                                                            {100, 100, 100, 256}}) {
    add("product", thin);
  }
  for (const auto& [items, depth] :
       {std::pair{8192, 8192}, {1000, 1000}, {64, 65536}, {65536, 1024}, {1 << 20, 32}}) {
    add("matrix times vector", {items, depth, 1});
    add("vector times matrix", {1, depth, items});
  }
  add("doubles", {2048, 2048, 2048, 1, Primitive::kDouble});
  add("min-plus", {.rows = 2048, .depth = 2048, .columns = 2048, .is_min_plus = true});
  add("lower", {.rows = 2048, .depth = 2048, .columns = 2048, .span = Span::kUpToRow});
  add("band", {.rows = 2048, .depth = 2048, .columns = 2048, .span = Span::kFromRowToColumn});
}

void AddRows(Problems& problems) {
  for (const auto& [rows, columns, matrices] : {std::tuple{2048, 2048, 1},
                                                {256, 2048, 2},
                                                {5632, 2048, 2},
                                                {2048, 5632, 1},
                                                {32000, 2048, 1},
                                                {576, 1536, 1},
                                                {1536, 576, 2}}) {
    for (const Primitive element : {Primitive::kFloat, Primitive::kShort, Primitive::kByte}) {
      problems.emplace_back(
          Format("rows {}x{}x{} of {}", matrices, rows, columns, NameOf(element)),
          RowsTimesVector({rows, columns, element, element == Primitive::kByte ? 32 : 0, matrices}));
    }
  }
}

Problems AllProblems() {
  Problems problems;
  AddProducts(problems);
  AddRows(problems);
  for (const int32_t bodies : {1024, 4096, 16384, 65536, 131072}) {
    problems.emplace_back(Format("all pairs {}", bodies), AllPairs(bodies, false));
    problems.emplace_back(Format("later pairs {}", bodies), AllPairs(bodies, true));
  }
  for (const int32_t points : {1000, 8192, 32768})
    problems.emplace_back(Format("fourier {}", points), Fourier(points));
  for (const int32_t columns : {28, 100})
    problems.emplace_back(Format("convolution {} wide by 5", columns),
                          Convolution(columns, (1 << 22) / columns, 2));
  for (const int32_t side : {256, 640, 2048, 4096}) {
    for (const int32_t reach : {1, 2, 4})
      problems.emplace_back(Format("convolution {} by {}", side, 2 * reach + 1),
                            Convolution(side, side, reach));
    problems.emplace_back(Format("diffusion {}", side), Diffusion(side, 20));
    problems.emplace_back(Format("transposition {}", side), Transposition(side));
  }
  for (const int32_t items : {1 << 15, 1 << 18, 1 << 22}) {
    for (const int32_t taps : {1, 16, 500})
      problems.emplace_back(Format("filter {} by {}", items, taps), Filter(items, taps, Primitive::kFloat));
    problems.emplace_back(Format("saxpy {}", 16 * items), Saxpy(16 * items));
    problems.emplace_back(Format("strided dot {}", items / 8), StridedDot(items / 8, (1 << 25) - 5));
    problems.emplace_back(Format("bytes {}", 8 * items), Filter(8 * items, 1, Primitive::kByte));
    for (const int32_t features : {3, 16})
      problems.emplace_back(Format("centres {} by {}", items / 2, features),
                            NearestCentre(items / 2, 64, features));
  }
  return problems;
}

struct Entrant {
  std::string name;
  double estimate = 0;
  bool is_chosen = false;
  LaunchPlan plan;
};

// The plain schedule comes first. Those that are estimated to be hopeless are left out.
std::vector<Entrant> EntrantsOf(const Program& program, const LaunchFacts& facts) {
  constexpr double kHopeless = 2;
  const auto choose = [&](std::optional<size_t> forced) {
    return *schedule::Choose(program.survey(), {facts, Rig::Limits(), {}}, forced);
  };
  const schedule::Choice choice = choose(std::nullopt);
  const double cheapest = choice.chosen().estimate.microseconds;
  std::vector<Entrant> entrants;
  for (size_t i = 0; i < choice.candidates.size(); ++i) {
    const schedule::Candidate& offered = choice.candidates[i];
    if (offered.load && offered.estimate.microseconds > kHopeless * cheapest) continue;
    entrants.push_back({offered.Name(), offered.estimate.microseconds, i == choice.taken, choose(i).plan});
  }
  return entrants;
}

const Source& SourceOf(const Program& program, const LaunchPlan& plan) {
  static std::map<std::string, Source> known;
  const auto [entry, is_new] = known.try_emplace(ir::Print(program.survey()->module) + plan.schedule);
  if (is_new) entry->second = *program.Generate(plan, Rig::Limits(), {});
  return entry->second;
}

double Fastest(Rig& rig, const LaunchPlan& plan, const Rig::Sources& source) {
  constexpr int kMostRuns = 7;
  constexpr double kEnoughMicroseconds = 3000;
  double fastest = INFINITY;
  for (int run = 0; run < kMostRuns && (run == 0 || run * fastest < kEnoughMicroseconds); ++run)
    fastest = std::min(fastest, rig.Launch(plan, source));
  return fastest;
}

// Gives the chosen schedule's time over the best one's.
double Measure(const std::string& name, const Problem& problem) {
  // Larger results take longer to compare than to compute.
  constexpr int64_t kMostCompared = 1 << 19;
  const Program program({}, problem.module);
  Rig rig(program, problem.facts);
  const bool compares = problem.facts.buffer_lengths.back() <= kMostCompared;
  std::optional<Effects> expected;
  double best = INFINITY;
  double chosen = 0;
  for (const Entrant& entrant : EntrantsOf(program, problem.facts)) {
    const auto source = [&](const LaunchPlan& plan) { return SourceOf(program, plan); };
    if (compares) {
      rig.Reset();
      rig.Launch(entrant.plan, source);
      if (!expected) expected = rig.Read();
      if (rig.Read().buffers != expected->buffers)
        throw std::runtime_error(name + " is wrong as " + entrant.name);
    }
    const double time = Fastest(rig, entrant.plan, source);
    best = std::min(best, time);
    if (entrant.is_chosen) chosen = time;
    std::cout << Format("{}\t{}\t{:.1f}\t{:.1f}\t{}\n", name, entrant.name, entrant.estimate, time,
                        entrant.is_chosen ? "chosen" : "")
              << std::flush;
  }
  return chosen / best;
}

void MeasureAll(const std::string& wanted) {
  std::cout << "problem\tschedule\testimated us\tmeasured us\n";
  std::vector<double> losses;
  for (const auto& [name, problem] : AllProblems()) {
    if (name.find(wanted) != std::string::npos) losses.push_back(Measure(name, problem));
  }
  if (losses.empty()) throw std::runtime_error("no problem's name contains " + wanted);
  std::ranges::sort(losses);
  std::cout << Format(
      "The chosen schedule's time over the best one's, in {} problems: median {:.2f}, "
      "nine in ten {:.2f}, worst {:.2f}\n",
      losses.size(), losses[losses.size() / 2], losses[losses.size() * 9 / 10], losses.back());
}

// A device whose vectors, memory and launches are taken to be up to eight times faster or slower than they
// are.
Target Misjudged(Target target, uint32_t seed) {
  std::mt19937 random(seed);
  Costs& costs = target.costs;
  for (double* figure :
       {&costs.prices.arithmetic.lane, &costs.prices.access.lane, &costs.prices.gather.lane,
        &costs.packed_tiles.turn_cycles, &costs.packed_tiles.item_cycles, &costs.items.line_cycles,
        &costs.unit.slots_per_cycle, &costs.unit.accesses_per_cycle, &costs.unit.memory_wait_cycles,
        &costs.unit.cache_wait_cycles, &costs.unit.registers, &costs.machine.memory_bytes_per_cycle}) {
    *figure *= std::exp2(static_cast<double>(random() % 7) - 3);
  }
  return target;
}

// Times what a cost model with wrong figures chooses, and the fastest of that plan and its rivals.
void MeasureRecovery(const std::string& wanted) {
  constexpr uint32_t kModels = 8;
  std::cout << "problem\tmodel\tright model us\twrong model us\ttuned us\n";
  for (const auto& [name, problem] : AllProblems()) {
    if (name.find(wanted) == std::string::npos) continue;
    const Program program({}, problem.module);
    Rig rig(program, problem.facts);
    const auto source = [&](const LaunchPlan& plan) { return SourceOf(program, plan); };
    const auto time = [&](const LaunchPlan& plan) {
      rig.Launch(plan, source);
      return Fastest(rig, plan, source);
    };
    const double right = time(*program.Preview(problem.facts, Rig::Limits(), {}));
    for (uint32_t model = 0; model < kModels; ++model) {
      const Target target = Misjudged(Rig::Limits(), model);
      const LaunchPlan plan = *program.Preview(problem.facts, target, {});
      const double wrong = time(plan);
      double tuned = wrong;
      for (const LaunchPlan& rival : program.RivalsOf(plan, problem.facts, target, {}))
        tuned = std::min(tuned, time(rival));
      std::cout << Format("{}\t{}\t{:.1f}\t{:.1f}\t{:.1f}\n", name, model, right, wrong, tuned) << std::flush;
    }
  }
}

void BuildShare(size_t part, size_t parts) {
  for (const auto& [name, problem] : AllProblems()) {
    const Program program({}, problem.module);
    for (const Entrant& entrant : EntrantsOf(program, problem.facts)) {
      if (std::hash<std::string>()(entrant.plan.schedule) % parts == part)
        Rig::Build(SourceOf(program, entrant.plan));
    }
  }
}

}  // namespace
}  // namespace kernlift::testing

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.size() == 3 && words[0] == "--build") {
    kernlift::testing::BuildShare(std::stoul(words[1]), std::max(1UL, std::stoul(words[2])));
  } else if (!words.empty() && words[0] == "--wrong-costs") {
    kernlift::testing::MeasureRecovery(words.size() > 1 ? words[1] : "");
  } else {
    kernlift::testing::MeasureAll(words.empty() ? "" : words[0]);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "schedule_sweep: " << error.what() << "\n";
  return 1;
}
