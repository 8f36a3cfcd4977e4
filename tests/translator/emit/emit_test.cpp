#include "translator/emit/emit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "tests/translator/emit/device.h"
#include "tests/translator/testing/interpreter.h"
#include "tests/translator/testing/random_module.h"
#include "tests/translator/testing/text.h"
#include "translator/emit/namer.h"
#include "translator/emit/structurizer.h"
#include "translator/ir/bits.h"
#include "translator/passes/pipeline.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::emit {
namespace {

using testing::BuiltKernel;
using ::testing::HasSubstr;
using testing::Launch;
using ::testing::Not;

constexpr int32_t kItems = 32;
constexpr int32_t kGroup = 8;

ir::Module Scheduled(const std::string& text) { return testing::ValidModule("form scheduled\n" + text); }

Launch ZeroedLaunch(int32_t scalar) {
  Launch launch{.items = kItems, .group = kGroup, .scalars = {static_cast<uint64_t>(scalar)}};
  launch.Add(std::vector<int32_t>(kItems));
  return launch;
}

void ExpectRecordOf(const testing::Outcome& outcome, const FaultRecord& record, const ir::Module& module) {
  std::vector<int> lines;
  testing::AppendLines(module, static_cast<ir::LocationId>(record.location), lines);
  for (int i = 0; i < record.call_count; ++i) {
    testing::AppendLines(module, static_cast<ir::LocationId>(record.calls.at(i)), lines);
  }
  EXPECT_EQ(record.site - 1, outcome.site);
  EXPECT_EQ(std::vector{static_cast<int64_t>(record.values[0])}, outcome.values);
  EXPECT_EQ(lines, outcome.lines);
}

/// With barriers, a fault ends its whole group early. Gives how many items were compared.
int ExpectAsInterpreted(const ir::Module& module, bool has_barriers, const Target& limits = {}) {
  BuiltKernel kernel(module, limits);
  int compared = 0;
  for (const int32_t scalar : {-1, 0, 2, 13, 1000}) {
    Launch launch = ZeroedLaunch(scalar);
    const FaultRecord record = kernel.Run(launch);
    std::vector<testing::Outcome> outcomes;
    std::set<int32_t> faulted_groups;
    for (int32_t item = 0; item < kItems; ++item) {
      outcomes.push_back(testing::Interpret(module, item, scalar));
      if (outcomes.back().site >= 0) faulted_groups.insert(item / kGroup);
    }
    for (int32_t item = 0; item < kItems; ++item) {
      if (has_barriers && faulted_groups.contains(item / kGroup)) continue;
      EXPECT_EQ(launch.Get<int32_t>(0, item), outcomes[item].result)
          << "item " << item << ", scalar " << scalar;
      ++compared;
    }
    EXPECT_EQ(record.site != 0, !faulted_groups.empty());
    if (record.site != 0) ExpectRecordOf(outcomes.at(record.item[0]), record, module);
  }
  return compared;
}

TEST(Device, RunsAnyControlFlow) {
  ir::Module module = testing::RandomModule(1, {.functions = 24, .blocks = 14});
  ExpectAsInterpreted(module, false, {.has_longs = false});
  module = testing::RandomModule(2, {.functions = 24, .blocks = 14});
  ASSERT_TRUE(passes::InlineAndSimplify(module));
  ASSERT_TRUE(passes::Optimise(module));
  ExpectAsInterpreted(module, false);
}

TEST(Emit, JumpsOutOfNoBlockThatDeclaresAVariable) {
  const ir::Module module = testing::RandomModule(1, {.functions = 24, .blocks = 14});
  std::istringstream source(Emit(module, {}, {})->text);
  const std::regex declaration(R"(^    +(int|long|float|double|bool) .*)");
  const std::regex jump(R"(\b(goto|break|continue|return)\b)");
  bool has_declared = false;
  int jumps = 0;
  for (std::string line; std::getline(source, line);) {
    if (line.ends_with("  }")) has_declared = false;
    has_declared |= std::regex_match(line, declaration) && line.ends_with(';');
    if (!std::regex_search(line, jump)) continue;
    ++jumps;
    ASSERT_FALSE(has_declared) << line;
  }
  EXPECT_GT(jumps, 100);
}

TEST(Device, LeavesBarriersTogetherAfterAFault) {
  for (uint32_t seed = 0; seed < 2; ++seed) {
    SCOPED_TRACE(seed);
    const ir::Module module =
        testing::RandomModule(seed, {.functions = 2, .blocks = 40, .has_barriers = true});
    ASSERT_THAT(Emit(module, {}, {})->text, HasSubstr("kl_stop"));
    EXPECT_GT(ExpectAsInterpreted(module, true), kItems);
  }
}

TEST(Device, RunsBarriersInRoundsOnACpuEvenWithoutChecks) {
  ir::Module module = testing::RandomModule(3, {.functions = 1, .blocks = 120, .has_barriers = true});
  for (ir::Block& block : module.functions[ir::kKernelFunction].blocks) {
    std::erase_if(block.instructions, [](const ir::Instruction& each) { return each.op == ir::Op::kCheck; });
  }
  ASSERT_TRUE(passes::Optimise(module));
  EXPECT_THAT(Emit(module, {}, {})->text, Not(HasSubstr("kl_stop")));
  ASSERT_THAT(Emit(module, Target::Cpu(), {})->text, HasSubstr("kl_stop"));
  ExpectAsInterpreted(module, true, Target::Cpu());
}

TEST(Device, SharesLocalMemoryInRounds) {
  BuiltKernel kernel(Scheduled(R"(memory @out global int
memory @tile local int capacity 8
scalar @victim int
site ^0 "E" "(FJD)V" (float) (long) (double)
func @run() {
  %i = device_id 0
  %lane = device_local_id 0
  %victim = scalar @victim
  jump head(4, %i)
head(%stride: i32, %sum: i32):
  %more = lt 0, %stride
  branch %more, body, done
body:
  store @tile, %lane, %sum
  barrier 1
  %1 = ne %sum, %victim
  check ^0, %1, -1.5f, -2L, 0.25, %i, 5, 6
  %2 = xor %lane, %stride
  %3 = load @tile, %2
  %4 = add %sum, %3
  barrier 1
  %5 = shr %stride, 1
  jump head(%5, %4)
done:
  store @out, %i, %sum
  return
})"));
  Launch launch = ZeroedLaunch(-1);
  EXPECT_EQ(kernel.Run(launch).site, 0);
  for (int32_t item = 0; item < kItems; ++item)
    EXPECT_EQ(launch.Get<int32_t>(0, item), 28 + item / kGroup * 64);

  launch = ZeroedLaunch(31);
  const FaultRecord record = kernel.Run(launch);
  EXPECT_EQ(record.site, 1);
  EXPECT_THAT(record.item, ::testing::ElementsAre(31, 5, 6));
  EXPECT_EQ(record.values, (decltype(record.values){static_cast<uint64_t>(ir::BitsOf(-1.5F)), uint64_t{0} - 2,
                                                    static_cast<uint64_t>(ir::BitsOf(0.25))}));
  for (int32_t item = 0; item < kItems; ++item) {
    EXPECT_EQ(launch.Get<int32_t>(0, item), item < 24 ? 28 + item / kGroup * 64 : 0);
  }
}

TEST(Device, TakesScalarsPastTheLimitFromABuffer) {
  BuiltKernel kernel(Scheduled(R"(memory @out global double
scalar @a int
scalar @unused int
scalar @b byte
scalar @c float
scalar @d long
scalar @e double
func @run() {
  %a = scalar @a
  %b = scalar @b
  %c = scalar @c
  %d = scalar @d
  %e = scalar @e
  %1 = convert.f64 %a
  %2 = convert.f64 %b
  %3 = convert.f64 %c
  %4 = convert.f64 %d
  %all = pack.f64x8 %1, %2, %3, %4, %e, 0.0, 0.0, 0.0
  store @out, 0, %all
  return
})"),
                     {.max_parameter_bytes = 24});
  Launch launch{.scalars = {1, 9, UINT64_MAX, ir::BitsOf(2.5F), 1ULL << 40U, ir::BitsOf(0.1)}};
  launch.Add(std::vector<double>(8));
  kernel.Run(launch);
  EXPECT_EQ(kernel.source().parameters.size(), 3);
  size_t index = 0;
  for (const double expected : {1.0, -1.0, 2.5, 0x1p40, 0.1})
    EXPECT_EQ(launch.Get<double>(0, index++), expected);
}

TEST(Device, UpdatesAtomicallyInEverySpace) {
  BuiltKernel kernel(Scheduled(R"(memory @ints global int
memory @longs global long
memory @own private int capacity 1
func @run() {
  %i = device_id 0
  %wide = convert.i64 %i
  store @own, 0, 10
  %1 = atomic cmpxchg @own, 0, 10, %i
  %2 = atomic add @own, 0, %1
  %3 = atomic xchg @own, 0, 0
  %4 = atomic add @ints, 0, %3
  %5 = atomic or @ints, 1, %i
  %6 = atomic max @longs, 0, %wide
  %7 = atomic add @longs, 1, 4294967296L
  return
})"));
  Launch launch = ZeroedLaunch(0);
  launch.Add(std::vector<int64_t>(2));
  kernel.Run(launch);
  EXPECT_EQ(launch.Get<int32_t>(0, 0), 496 + 10 * kItems);
  EXPECT_EQ(launch.Get<int32_t>(0, 1), 31);
  EXPECT_EQ(launch.Get<int64_t>(1, 0), 31);
  EXPECT_EQ(launch.Get<int64_t>(1, 1), int64_t{kItems} << 32);
}

TEST(Device, CallsLargeFunctionsWithoutInliningThem) {
  constexpr int kDepth = 14;
  std::string text = "memory @out global int\nfunc @run() {\ncall @f0\nreturn\n}\n";
  for (int n = 0; n < kDepth; ++n) {
    text += Format(
        "func @f{0}() {{\n%i = device_id 0\n%c = lt %i, {2}\nbranch %c, low, high\n"
        "low:\ncall @f{1}\nstore @out, %i, {0}\nreturn\nhigh:\ncall @f{1}\nreturn\n}}\n",
        n, n + 1, 2 * n);
  }
  const ir::Module module = Scheduled(text + Format("func @f{}() {{\nreturn\n}}", kDepth));
  ASSERT_THAT(Emit(module, {}, {})->text, HasSubstr("noinline"));
  ExpectAsInterpreted(module, false);
}

Target WideningInPtx() {
  Target target;
  target.dialect.widens_in_ptx = true;
  return target;
}

TEST(Device, WidensAnIndexThatFollowsFromAHugeConstantInPtx) {
  const ir::Module module = Scheduled(R"(memory @out global int
func @run() {
%i = device_id 0
%shifted = add %i, -2147483648
jump next(%shifted)
next(%far: i32):
%index = xor %far, -2147483648
store @out, %index, %i
%masked = and %far, 31
%old = atomic add @out, %masked, 1
%older = atomic add @out, %index, %old
return
}
)");
  const std::string text = Emit(module, WideningInPtx(), {})->text;
  EXPECT_THAT(text, HasSubstr("out_)[kl_ptx_widen_int(index_)] ="));
  EXPECT_THAT(text, HasSubstr("&out_[kl_ptx_widen_int(index_)],"));
  EXPECT_THAT(text, HasSubstr("&out_[masked_],"));
  EXPECT_THAT(Emit(module, {}, {})->text, Not(HasSubstr("kl_ptx_widen")));
  Launch launch = ZeroedLaunch(0);
  launch.scalars.clear();
  BuiltKernel(module, WideningInPtx()).Run(launch);
  EXPECT_EQ(launch.Get<int32_t>(0, 5), 5 + 1 + 5);
}

TEST(Device, KeepsEachDivisionOfLongsInUseWhereTheCompilerNeedsThat) {
  const ir::Module module = Scheduled(R"(memory @out global int
func @run() {
%i = device_id 0
%wide = convert.i64 %i
%square = mul %wide, %wide
%quotient = div %square, %wide
%rest = rem %square, %quotient
%sum = add %quotient, %rest
%narrow = convert.i32 %sum
%small = div %narrow, %i
%both = add %narrow, %small
store @out, %i, %both
return
}
)");
  Target target;
  target.dialect.keeps_long_quotients = true;
  const std::string text = Emit(module, target, {})->text;
  EXPECT_THAT(text, HasSubstr("kl_ptx_keep_long(kl_gpu_div_long("));
  EXPECT_THAT(text, HasSubstr("kl_ptx_keep_long(kl_gpu_rem_long("));
  EXPECT_THAT(text, Not(HasSubstr("kl_ptx_keep_int")));
  EXPECT_THAT(Emit(module, {}, {})->text, Not(HasSubstr("kl_ptx_keep")));
  Launch launch = ZeroedLaunch(0);
  launch.scalars.clear();
  BuiltKernel(module, target).Run(launch);
  EXPECT_EQ(launch.Get<int32_t>(0, 5), 5 + 1);
}

TEST(Device, WidensASumThatMayHaveWrappedInPtx) {
  // The named sum becomes a variable, and the other is folded into its use.
  for (const char* sum : {"%sum", "%1"}) {
    const ir::Module module = Scheduled(
        Format("memory @out global long\nfunc @run() {{\n%i = device_id 0\n{0} = add %i, 2147483647\n"
               "%wide = convert.i64 {0}\nstore @out, %i, %wide\nreturn\n}}\n",
               sum));
    EXPECT_THAT(Emit(module, WideningInPtx(), {})->text, HasSubstr("wide_ = kl_ptx_widen_int("));
    EXPECT_THAT(Emit(module, {}, {})->text, Not(HasSubstr("kl_ptx_widen")));
  }
}

int DeepestNesting(const std::string& text) {
  int depth = 0;
  int deepest = 0;
  for (const char character : text) {
    depth += character == '{' ? 1 : character == '}' ? -1 : 0;
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

TEST(Device, RunsNestingDeeperThanDriversAllow) {
  constexpr int kDepth = 300;
  std::string text = "memory @out global int\nfunc @run() {\n%i = device_id 0\n%key = mul %i, 9\njump if0\n";
  for (int n = 0; n < kDepth; ++n) {
    text += Format(
        "if{0}:\n%c{0} = eq %key, {0}\nbranch %c{0}, then{0}, if{1}\n"
        "then{0}:\n%d{0} = lt %i, 20\nbranch %d{0}, loop0({0}), else{0}\nelse{0}:\njump loop0({1})\n",
        n, n + 1);
  }
  text += Format("if{}:\nreturn\n", kDepth);
  constexpr int kLoops = Structure::kMaxLoopDepth + 5;
  for (int n = 0; n < kLoops; ++n) {
    text += Format(
        "loop{0}(%x{0}: i32):\njump loop{1}(%x{0})\n"
        "end{1}:\n%e{0} = lt %next, {2}\nbranch %e{0}, loop{0}(%next), end{0}\n",
        n, n + 1, 3 * (kLoops - n));
  }
  text += Format(
      "loop{0}(%x: i32):\n%next = add %x, 7\njump end{0}\nend0:\nstore @out, %i, %next\nreturn\n}}", kLoops);
  const ir::Module module = Scheduled(text);
  EXPECT_LE(DeepestNesting(Emit(module, {}, {})->text), Structure::kMaxLoopDepth + 2);
  ExpectAsInterpreted(module, false);
}

TEST(Emit, GivesTheJavaOfEachLine) {
  const Source source = *Emit(Scheduled(R"(memory @out global int
location !0 "K" "run" "K.java" 7
func @run() {
  store @out, 0, 42 at !0
  return
})"),
                              {}, {});
  ASSERT_EQ(std::ssize(source.lines), std::ranges::count(source.text, '\n'));
  const std::string before = source.text.substr(0, source.text.find("42"));
  EXPECT_EQ(source.lines.at(std::ranges::count(before, '\n')), (Frame{"K", "run", "K.java", 7}));
  EXPECT_EQ(std::ranges::count(source.lines, Frame{}), std::ssize(source.lines) - 1);
}

TEST(Emit, DividesFloatsExactlyUnlessMathIsFast) {
  const ir::Module module = Scheduled(
      "memory @a global float\nfunc @run() {\n%x = load @a, 0\n%y = div 0.1f, %x\nstore @a, 0, "
      "%y\nreturn\n}");
  const Source exact = *Emit(module, {}, {});
  EXPECT_EQ(exact.build_options, "-w -cl-fp32-correctly-rounded-divide-sqrt");
  EXPECT_THAT(exact.text, Not(HasSubstr("double")));
  const Source corrected = *Emit(module, {.has_exact_divide_sqrt = false}, {});
  EXPECT_EQ(corrected.build_options, "-w");
  EXPECT_THAT(corrected.text, ::testing::AllOf(HasSubstr("kl_rounded_div"), Not(HasSubstr("double"))));
  EXPECT_THAT(Emit(module, {.has_exact_divide_sqrt = false}, {.fast_math = true})->text,
              Not(HasSubstr("kl_rounded_div")));
  const Source fast = *Emit(module, {}, {.fast_math = true});
  EXPECT_EQ(fast.build_options, "-w -cl-mad-enable");
  EXPECT_THAT(fast.text, HasSubstr("FP_CONTRACT ON"));
}

TEST(Emit, FastMathGivesEachSumAProductToFuse) {
  const ir::Module module = Scheduled(
      "memory @a global float\nfunc @run() {\n%x = load @a, 0\n%y = load @a, 1\n%p = mul %x, %x\n"
      "%s = add %p, %y\n%d = sub %p, %y\nstore @a, 0, %s\nstore @a, 1, %d\nreturn\n}");
  const auto twice = ::testing::ContainsRegex(" \\* .* \\* ");
  EXPECT_THAT(Emit(module, {}, {.fast_math = true})->text, twice);
  EXPECT_THAT(Emit(module, {}, {})->text, Not(twice));
}

TEST(Emit, RefusesMoreBuffersThanTheDeviceTakes) {
  const ir::Module module = Scheduled(
      "memory @a global int\nmemory @b global int\nfunc @run() {\nstore @a, 0, 1\nstore @b, 0, 1\nreturn\n}");
  EXPECT_TRUE(Emit(module, {.max_parameter_bytes = 16}, {}));
  const Result<Source> source = Emit(module, {.max_parameter_bytes = 8}, {});
  ASSERT_FALSE(source);
  EXPECT_EQ(source.errors()[0].code, codes::kTooManyBuffers);
  EXPECT_THAT(source.errors()[0].cause, HasSubstr("uses 2 arrays"));
}

TEST(Namer, GivesShortDistinctAsciiNames) {
  Namer outer;
  EXPECT_EQ(outer.Name("local"), "local_");
  Namer namer(&outer);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"local", "local2_"},
      {"local2", "local22_"},
      {"__global", "global_"},
      {"M_PI", "m_pi_"},
      {"Ray.at", "ray_at_"},
      {"a$b", "a_b_"},
      {"a_b", "a_b2_"},
      {"größe", "gruf6udfe_"},
      {"变量", "u53d8u91cf_"},
      {"$", "t1"},
      {"", "t2"},
      {"t1", "t1_"},
      {"9", "v9_"},
      {"kl_record", "kl_record_"},
      {"*/\n#x\xff", "xu7_"},
      {std::string(500, 'x'), std::string(Namer::kMaxStem, 'x') + "_"},
      {std::string(501, 'x'), std::string(Namer::kMaxStem, 'x') + "2_"}};
  for (const auto& [hint, name] : cases) EXPECT_EQ(namer.Name(hint), name);
}

}  // namespace
}  // namespace kernlift::emit
