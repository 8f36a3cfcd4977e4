// Every rewrite of a loop nest that is offered for a generated kernel must leave what the kernel leaves. Most
// are interpreted, since a driver's build would take a hundred times as long.

#include "tests/translator/kernels/random_nest.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>
#include <string>

#include "tests/translator/kernels/launch_interpreter.h"
#include "tests/translator/schedule/harness.h"
#include "translator/ir/printer.h"
#include "translator/schedule/framework/transformation.h"

namespace kernlift::testing {
namespace {

uint32_t NestsToTry(uint32_t usual) {
  const char* factor = std::getenv("FUZZ_NESTS");  // NOLINT(concurrency-mt-unsafe)
  return usual * (factor == nullptr ? 1 : std::stoul(factor));
}

void InterpretPass(const schedule::Candidate& candidate, int32_t pass, LaunchInterpreter& interpreter) {
  for (const schedule::Candidate& producer : candidate.producers) {
    InterpretPass(producer, pass, interpreter);
    size_t kept = producer.launch->facts.buffer_lengths.size();
    for (const schedule::Candidate& inner : producer.producers) kept -= inner.output_bytes.size();
    interpreter.Forget(kept);
  }
  interpreter.RunPass(candidate.launch->survey.module, candidate.launch->facts, pass);
}

LaunchInterpreter Interpreted(const schedule::Candidate& candidate, const LaunchFacts& facts) {
  LaunchInterpreter interpreter(facts.buffer_lengths.size());
  for (int32_t pass = 0; pass < facts.passes; ++pass) {
    InterpretPass(candidate, pass, interpreter);
    interpreter.Forget(facts.buffer_lengths.size());
  }
  return interpreter;
}

std::string RewritesOf(const schedule::Candidate& candidate) {
  std::string text;
  for (const schedule::Candidate& producer : candidate.producers) text += RewritesOf(producer);
  for (const auto& step : candidate.schedule.steps()) {
    if (step->level() == schedule::Level::kNest)
      text += std::string(step->name()) + step->PrintFields() + "\n";
  }
  return text;
}

TEST(RandomNests, EveryRewriteLeavesTheSame) {
  std::map<std::string, size_t> seen;
  size_t with_faults = 0;
  for (uint32_t seed = 0; seed < NestsToTry(300); ++seed) {
    SCOPED_TRACE(seed);
    const RandomKernel kernel = RandomNest(seed);
    const schedule::Choice choice =
        Trial(kernel.module, kernel.facts).Choose(EagerToRewrite(seed % 2 == 0 ? Cpu() : Gpu(8)));
    const LaunchInterpreter expected = Interpreted(choice.candidates[0], kernel.facts);
    std::set<std::string> tried{""};
    for (const schedule::Candidate& candidate : choice.candidates) {
      if (!tried.insert(RewritesOf(candidate)).second) continue;
      const LaunchInterpreter actual = Interpreted(candidate, kernel.facts);
      ASSERT_TRUE(actual.stores() == expected.stores() && actual.faults() == expected.faults())
          << RewritesOf(candidate) << ir::Print(kernel.module);
      for (const auto& [step, text] : candidate.rewrites) ++seen[std::string(step)];
      with_faults += expected.faults().empty() ? 0 : 1;
    }
  }
  for (const char* step : {"distribute", "split", "fuse", "flatten", "promote", "unnest", "fission",
                           "separate", "detach", "align"})
    EXPECT_GE(seen[step], 3) << step;
  EXPECT_GE(with_faults, 3);
}

// The plan cache hands one plan to all launches that differ only in such scalars.
TEST(RandomNests, NoPlanRestsOnAScalarThatIsNotTracked) {
  size_t changed = 0;
  for (uint32_t seed = 0; seed < NestsToTry(100); ++seed) {
    SCOPED_TRACE(seed);
    const RandomKernel kernel = RandomNest(seed);
    Trial trial(kernel.module, kernel.facts);
    const Target device = EagerToRewrite(seed % 2 == 0 ? Cpu() : Gpu(8));
    const LaunchPlan before = trial.Choose(device).plan;
    for (const ir::ScalarId scalar : kernel.module.scalars.ids()) {
      if (!trial.program().survey()->is_scalar_tracked[scalar]) trial.facts.scalars.at(Index(scalar)) ^= 3;
    }
    if (trial.facts == kernel.facts) continue;
    ++changed;
    const LaunchPlan after = trial.Choose(device).plan;
    EXPECT_EQ(after.Key(), before.Key());
    EXPECT_EQ(after.words, before.words);
  }
  EXPECT_GE(changed, 10);
}

TEST(RandomNests, TheBestRewriteRunsOnADevice) {
  size_t left = NestsToTry(4);
  for (uint32_t seed = 1000; left > 0; ++seed) {
    SCOPED_TRACE(seed);
    const RandomKernel kernel = RandomNest(seed);
    const Trial trial(kernel.module, kernel.facts);
    const Target device = EagerToRewrite(seed % 2 == 0 ? Cpu() : Gpu(8));
    const schedule::Choice choice = trial.Choose(device);
    if (choice.chosen().rewrites.empty()) continue;
    --left;
    const Effects expected = trial.RunPlain();
    const Effects actual = trial.Run(choice.plan, device);
    EXPECT_EQ(actual.fault.empty(), expected.fault.empty());
    EXPECT_TRUE(actual.buffers == expected.buffers) << choice.plan.Key();
  }
}

}  // namespace
}  // namespace kernlift::testing
