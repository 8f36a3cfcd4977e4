#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "tests/translator/testing/interpreter.h"
#include "tests/translator/testing/random_module.h"
#include "tests/translator/testing/text.h"
#include "translator/ir/parser.h"
#include "translator/ir/printer.h"
#include "translator/ir/validator.h"
#include "translator/support/format.h"

namespace kernlift::ir {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using testing::ValidModule;

constexpr std::string_view kObjects = R"kir(form objects
site ^0 "java/lang/Error" "(Ljava/lang/String;Ljava/lang/Throwable;)V" ("at \22" int "\c0\80;") null
location !0 "a.K" "run" "K.java" 3 at !1
location !1 "a.K" "main" "" 0
symbol #0 "a/K" "f" "()I"

func @"gr\c3\b6\c3\9fe"(%this: ref) -> i32 {
  %0, %1 = invoke.i32.ref #0, %this at !0
  %2 = is_null.bool %1
  branch %2, b1, b2
b1:
  %3 = call.i32 #0, null
  return %3
b2:
  throw %1 at !1
}
)kir";

constexpr std::string_view kSlots = R"kir(form slots
memory @a global float constant
memory @a.1 private int slots 2 capacity 3 refs
scalar @a.length int

func @run() {
  %0 = allocate.ref 4
  store @a.1, 0, %0
  %x = load.ref @a.1, 0
  %x.1 = eq.bool %x, null
  %7.0 = select.ref %x.1, %x, %0
  %1 = slot_index.i32 %7.0
  reserve @a.1, %1
  return
}
)kir";

constexpr std::string_view kScheduled = R"kir(form scheduled
group 16 4 1
memory @tile local long capacity 64

func @run() {
  %0 = const.f32 0x7fc00001
  %1 = const.f64x4 -0.0
  %2 = atomic.i64 cmpxchg @tile, 0, 1L, -9223372036854775808L
  %3 = math.f32 fma, %0, 1e-45f, 3.4028235e+38f
  jump b1(0)
b1(%i: i32): unroll fully
  %4 = add.i32 nowrap, %i, 1
  %5 = narrow.i32 char, %4
  barrier 3
  branch true, b1(%5), b2
b2: unroll 8
  call @f
  unreachable
}

func @f() inline {
  return
}
)kir";

TEST(Text, PrintsWhatItParsed) {
  for (const std::string_view text : {kObjects, kSlots, kScheduled})
    EXPECT_EQ(Print(ValidModule(text)), text);
}

TEST(Text, KeepsHints) {
  const Module module = ValidModule(kSlots);
  EXPECT_EQ(module.memories[MemoryId{1}].name, "a");
  EXPECT_EQ(module.scalars[ScalarId{0}].name, "a.length");
  EXPECT_EQ(ValidModule(kObjects).functions[kKernelFunction].name, "größe");
}

TEST(Text, KeepsTheMeaningOfRandomModules) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Module module = testing::RandomModule(seed, {});
    const Module parsed = ValidModule(Print(module));
    EXPECT_EQ(Print(parsed), Print(module)) << seed;
    EXPECT_EQ(testing::Interpret(parsed, 3, 9), testing::Interpret(module, 3, 9)) << seed;
  }
}

TEST(Text, AcceptsCommentsAndAnyLineEnd) {
  EXPECT_EQ(Print(ValidModule("; note\r\n\r\nfunc @run() {\r\n\treturn ; done\r\n}")),
            "form scalar\n\nfunc @run() {\n  return\n}\n");
}

TEST(Text, NamesTheLineOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"form later", "line 1: unknown form 'later'"},
      {"\nwhat", "line 2: unknown declaration"},
      {"scalar @n int\nscalar @n int", "line 2: scalar 'n' is defined twice"},
      {"scalar @n int int", "expected the end of the line"},
      {"symbol #0 \"open", "the string does not end"},
      {"symbol #0 \"\\z", "two hex digits"},
      {"func @f() {\n  return", "expected '}'"},
      {"func @f() {\n  %a = neg %b\n  return\n}", "line 2: unknown value 'b'"},
      {"func @f(%a: i32) {\n  %a = neg %a\n}", "line 2: value 'a' is defined twice"},
      {"func @f() {\n  jump away\n}", "unknown block 'away'"},
      {"func @f() {\n  %a = neg 2147483648\n}", "not a fitting number"},
      {"func @f() {\n  %a = neg.i33 1\n}", "unknown type"},
      {"func @f() {\n  %a, %b = neg 1\n}", "one type for each result"},
      {"func @f() {\n  return\n  return\n}", "line 3: the block has already ended"},
  };
  for (const auto& [text, message] : cases) {
    const Result<Module> module = Parse(text);
    ASSERT_FALSE(module) << text;
    EXPECT_THAT(module.errors()[0].cause, HasSubstr(message));
  }
}

Module Around(std::string_view form, std::string_view body) {
  Result<Module> module = Parse(Format(R"(form {}
memory @ints global int
memory @floats private float
scalar @n long
site ^0 "E" "(I)V" (int)
func @run() {{
{}
}}
func @f(%a: i32) -> i32 {{
  return %a
}})",
                                       form, body));
  EXPECT_TRUE(module) << body;
  return *module;
}

TEST(Validator, RefusesEachIllTypedOperation) {
  for (const std::string_view line : {"%a = add 1, 1L",
                                      "%a = add true, true",
                                      "%a = and 1.0, 1.0",
                                      "%a = shl 1L, 1L",
                                      "%a = not 1",
                                      "%a = lt true, true",
                                      "%a = below 1.0, 1.0",
                                      "%a = eq.i32 1, 1",
                                      "%a = select 1, 1, 1",
                                      "%a = select true, 1, 1L",
                                      "%a = convert.i64 true",
                                      "%a = convert.f32x4 1",
                                      "%a = bitcast.f64 1",
                                      "%a = narrow int, 1",
                                      "%a = math sqrt, 1",
                                      "%a = math pow, 1.0",
                                      "%a = math clz, 1.0",
                                      "%a = const.i32 4294967296L",
                                      "%a = const.bool 2",
                                      "%a = scalar.i32 @n",
                                      "%a = device_id.i64 0",
                                      "%a = splat.f32x4 1",
                                      "%a = pack.i32x4 1, 2",
                                      "%a = extract 0, 1",
                                      "%a = any true",
                                      "%a = load.f32 @ints, 0",
                                      "%a = load @ints, 0L",
                                      "store @ints, 0, 1L",
                                      "%a = atomic xor @floats, 0, 1.0f",
                                      "%a = atomic add @floats, 0, 1.0",
                                      "%a = atomic cmpxchg @ints, 0, 1",
                                      "%a = capacity @ints",
                                      "check ^0, true, 1",
                                      "check ^0, true, 1L, 0, 0, 0",
                                      "%a = call.i32 @f",
                                      "call @f, 1"}) {
    EXPECT_THAT(Validate(Around("scheduled", Format("{}\nreturn", line))), Contains(HasSubstr("cannot take")))
        << line;
  }
}

TEST(Validator, RefusesEachBrokenRule) {
  struct Case {
    std::string_view form;
    std::string_view body;
    std::string message;
  };
  const std::vector<Case> cases{
      {"scalar", "%a = device_id 0\nreturn", "device_id: not allowed in this form"},
      {"scheduled", "%a = global_id 0\nreturn", "global_id: not allowed in this form"},
      {"slots", "%a = is_null.bool null\nreturn", "is_null: not allowed in this form"},
      {"scalar", "%a = const null\nreturn", "a ref is not allowed"},
      {"scalar", "%a = const.i32x4 1\nreturn", "a vector is not allowed"},
      {"scheduled", "%a = const.i32x3 1\nreturn", "odd number of lanes"},
      {"slots", "throw null", "throw is not allowed"},
      {"scalar", "%a = add 1\nreturn", "wrong number of operands"},
      {"objects", "%a = same.bool null\nreturn", "wrong number of operands"},
      {"scalar", "neg 1\nreturn", "wrong number of results"},
      {"scalar", "%a = global_id 3\nreturn", "immediate is out of range"},
      {"scalar", "reserve @ints, 1\nreturn", "cannot take"},
      {"scalar", "%a = neg 1", "the block does not end"},
      {"scalar", "branch true, b1\nb1:\nreturn", "wrong number of operands or edges"},
      {"scalar", "jump b0", "an edge leads to the entry"},
      {"scalar", "branch 1, b1, b1\nb1:\nreturn", "the branch gives (i32) for (bool)"},
      {"scalar", "jump b1(1L)\nb1(%a: i32):\nreturn", "an edge gives (i64) for (i32)"},
      {"scalar", "return 1", "the return gives (i32) for ()"},
      {"scalar", "%a = neg.i32 %a\nreturn", "not defined on every path"},
      {"scalar", "branch true, b1, b2\nb1:\n%a = neg 1\njump b2\nb2:\n%b = neg %a\nreturn",
       "not defined on every path"},
      {"scalar", "call @run\nreturn", "calls form a cycle"},
  };
  for (const auto& [form, body, message] : cases) {
    EXPECT_THAT(Validate(Around(form, body)), Contains(HasSubstr(message))) << body;
  }
}

TEST(Validator, RefusesWhatTextCannotSay) {
  const auto entry = [](Module& module) -> Block& {
    return module.functions[kKernelFunction].blocks[kEntryBlock];
  };
  const std::vector<std::pair<std::function<void(Module&)>, std::string>> cases{
      {[](Module& module) { module.functions = {}; }, "there is no kernel"},
      {[](Module& module) { module.functions.Add({}); }, "there is no entry block"},
      {[](Module& module) { module.memories.Add({}); }, "a global memory follows"},
      {[](Module& module) { module.memories[MemoryId{1}].holds_refs = true; }, "holds refs"},
      {[](Module& module) { module.functions[kKernelFunction].results = {kI32}; },
       "the kernel has parameters or results"},
      {[&](Module& module) { entry(module).terminator.location = LocationId{9}; }, "unknown location"},
      {[&](Module& module) { entry(module).terminator.edges[0].target = BlockId{9}; }, "unknown block"},
      {[&](Module& module) { entry(module).instructions[1].operands[0] = ValueId{9}; }, "unknown value"},
      {[&](Module& module) { entry(module).instructions[1].immediate = 9; }, "immediate is out of range"},
      {[&](Module& module) { entry(module).instructions[1].results[0] = ValueId{0}; }, "defined twice"},
  };
  for (const auto& [damage, message] : cases) {
    Module module = Around("scalar", "%a = load @ints, 0\njump b1\nb1:\nreturn");
    ASSERT_THAT(Validate(module), ::testing::IsEmpty());
    damage(module);
    EXPECT_THAT(Validate(module), Contains(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace kernlift::ir
