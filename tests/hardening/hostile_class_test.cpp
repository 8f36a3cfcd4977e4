// Small class files that ask for a great deal of memory or time. Memory is capped here, and time by ctest.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "tests/hardening/lift_class.h"
#include "tests/translator/classfile/class_writer.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace {

constexpr size_t kMaxHeapBytes = size_t{256} << 20;
std::atomic<size_t> heap_bytes = 0;

struct alignas(std::max_align_t) Block {
  size_t bytes;
};

}  // namespace

void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  void* block = heap_bytes + bytes <= kMaxHeapBytes ? std::malloc(sizeof(Block) + bytes) : nullptr;
  if (block == nullptr) return nullptr;
  heap_bytes += bytes;
  return new (block) Block{bytes} + 1;
}

void* operator new(size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  Block* block = static_cast<Block*>(memory) - 1;
  heap_bytes -= block->bytes;
  std::free(block);
}

void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }

namespace kernlift::classfile {
namespace {

constexpr size_t kMost = 65535;  // Of anything that a class file counts.
constexpr uint8_t kIconst0 = 3;
constexpr uint8_t kIload0 = 26;
constexpr uint8_t kIstore0 = 59;
constexpr uint8_t kAstore = 58;
constexpr uint8_t kPop = 87;
constexpr uint8_t kIfeq = 153;
constexpr uint8_t kGoto = 167;
constexpr uint8_t kJsr = 168;
constexpr uint8_t kRet = 169;
constexpr uint8_t kReturn = 177;
constexpr uint8_t kInvokeStatic = 184;

/// `part(0)`, `part(1)` and so on, one after another.
template <typename Part>
Bytes Many(size_t count, const Part& part) {
  Bytes all;
  for (size_t i = 0; i < count; ++i) all = std::move(all) + part(i);
  return all;
}

Bytes Repeat(size_t count, const Bytes& part) {
  return Many(count, [&](size_t /*i*/) { return part; });
}

class Hostile : public testing::Test {
 protected:
  /// Lifts `static void f(int)` with this code. `tables` is the handlers and the attributes.
  hardening::Fate Lift(size_t locals, const Bytes& code, const Bytes& tables = U2(0) + U2(0)) {
    writer.AddMethodWithBody(kStatic, method_name, "(I)V",
                             U2(8) + U2(locals) + U4(code.size()) + code + tables);
    return hardening::LiftClass(writer.Finish(49));
  }

  ClassWriter writer{"K", "java/lang/Object"};
  std::string method_name = "f";
};

void ExpectTooLarge(const hardening::Fate& fate) {
  ASSERT_EQ(fate.refusals.size(), 1);
  EXPECT_EQ(fate.refusals[0].code, codes::kTooLarge) << fate.refusals[0].cause;
}

void ExpectLifted(const hardening::Fate& fate) {
  EXPECT_EQ(fate.lifted_methods, 1);
  EXPECT_EQ(fate.defects, std::vector<std::string>());
}

TEST(MemoryCap, IsInForce) { EXPECT_THROW(Bytes(kMaxHeapBytes + 1).clear(), std::bad_alloc); }

TEST_F(Hostile, ManyBranchesAndVariables) {
  ExpectTooLarge(Lift(kMost, Repeat(16'000, {kIload0, kIfeq, 0, 3}) + Bytes{kReturn}));
}

TEST_F(Hostile, ManyBranchesOverADeepOperandStack) {
  ExpectTooLarge(
      Lift(1, Repeat(30'000, {kIconst0}) + Repeat(8'000, {kIload0, kIfeq, 0, 3}) + Bytes{kReturn}));
}

TEST_F(Hostile, ManyHandlers) {
  const Bytes handlers = U2(kMost) + Repeat(kMost, U2(0) + U2(60'000) + U2(60'000) + U2(0));
  ExpectTooLarge(Lift(1, Repeat(30'000, {kIload0, kPop}) + Bytes{kReturn}, handlers + U2(0)));
}

// Each subroutine calls the next one twice, so there are 2^100 ways into the last.
TEST_F(Hostile, NestedSubroutines) {
  const Bytes nest = Many(100, [](size_t level) {
    const auto slot = static_cast<uint8_t>(level + 1);
    return Bytes{kAstore, slot, kJsr, 0, 8, kJsr, 0, 5, kRet, slot};
  });
  ExpectTooLarge(Lift(102, Bytes{kJsr, 0, 4, kReturn} + nest + Bytes{kAstore, 101, kRet, 101}));
}

// A variable's liveness must travel against the order of the code, through every block.
TEST_F(Hostile, ALongChainOfBackwardJumps) {
  constexpr size_t kJumps = 10'000;
  const Bytes start = Bytes{kGoto} + U2(3 + 3 * kJumps) + Bytes{kIload0, kPop, kReturn};
  ExpectLifted(Lift(1, start + Repeat(kJumps, Bytes{kGoto} + U2(-3))));
}

TEST_F(Hostile, ManyLinesInAMethodWithALongName) {
  constexpr size_t kLines = 60'000;
  method_name = std::string(kMost, 'f');
  const Bytes lines = U2(kLines) + Many(kLines, [](size_t i) { return U2(i) + U2(i + 1); });
  ExpectTooLarge(Lift(1, Repeat(kLines / 2, {kIload0, kPop}) + Bytes{kReturn},
                      U2(0) + U2(1) + writer.Attribute("LineNumberTable", lines)));
}

TEST_F(Hostile, ManyValuesInAVariableWithALongName) {
  const Bytes local = U2(0) + U2(kMost) + U2(writer.Utf8(std::string(kMost, 'x'))) + U2(0) + U2(0);
  ExpectLifted(Lift(1, Repeat(30'000, {kIconst0, kIstore0}) + Bytes{kReturn},
                    U2(0) + U2(1) + writer.Attribute("LocalVariableTable", U2(1) + local)));
}

TEST_F(Hostile, ManyTablesOfVariables) {
  const Bytes others = U2(kMost) + Repeat(kMost, U2(0) + U2(kMost) + U2(1) + U2(0) + U2(1));
  ExpectLifted(Lift(2, Repeat(30'000, {kIconst0, kIstore0}) + Bytes{kReturn},
                    U2(0) + U2(8) + Repeat(8, writer.Attribute("LocalVariableTable", others))));
}

TEST_F(Hostile, ManyCallsIntoAClassWithALongName) {
  constexpr size_t kCalls = 4'000;
  const Bytes owner = U2(writer.Class(std::string(kMost, 'C')));
  const Bytes calls = Many(kCalls, [&](size_t i) {
    return Bytes{kInvokeStatic} +
           U2(writer.Add(Bytes{10} + owner + U2(writer.NameAndType(Format("f{}", i), "()V"))));
  });
  ExpectTooLarge(Lift(1, calls + Bytes{kReturn}));
}

}  // namespace
}  // namespace kernlift::classfile
