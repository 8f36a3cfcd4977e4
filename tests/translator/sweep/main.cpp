// Times the schedules that are offered for typical launches, to compare them with the cost model's estimates.
//   schedule_sweep [NAME]              Measures the problems whose names contain NAME.
//   schedule_sweep --build PART PARTS  Only builds a share of the variants, for a driver that caches them.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>

#include "tests/translator/kernels/problems.h"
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

Problems AllProblems() {
  Problems problems;
  AddProducts(problems);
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

double Fastest(Rig& rig, const LaunchPlan& plan, const Source& source) {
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
    const Source& source = SourceOf(program, entrant.plan);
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
  } else {
    kernlift::testing::MeasureAll(words.empty() ? "" : words[0]);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "schedule_sweep: " << error.what() << "\n";
  return 1;
}
