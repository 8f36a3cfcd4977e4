#include "translator/classfile/class_file.h"

#include <gmock/gmock.h>

#include "tests/translator/classfile/class_writer.h"
#include "translator/classfile/bytecode.h"
#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::classfile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(ClassFile, ReadsEveryKindOfConstant) {
  ClassWriter writer("a/B", "java/lang/Object");
  const uint16_t text = writer.Utf8("text");
  const uint16_t integer = writer.Add(Bytes{3} + U4(0xFFFFFFFE));
  const uint16_t real = writer.Add(Bytes{4} + U4(0xBF800000));
  const uint16_t wide = writer.Add(Bytes{5} + U4(1) + U4(2), 2);
  const uint16_t wide_real = writer.Add(Bytes{6} + U4(3) + U4(4), 2);
  const uint16_t string = writer.Add(Bytes{8} + U2(text));
  const Bytes named = U2(writer.NameAndType("f", "I"));
  const Bytes member = U2(writer.Class("C")) + named;
  const std::vector members{writer.Add(Bytes{9} + member), writer.Add(Bytes{10} + member),
                            writer.Add(Bytes{11} + member)};
  const uint16_t handle = writer.Add(Bytes{15, 2} + U2(members[0]));
  const uint16_t type = writer.Add(Bytes{16} + U2(text));
  const std::vector dynamics{writer.Add(Bytes{17} + U2(5) + named), writer.Add(Bytes{18} + U2(5) + named)};
  const uint16_t module = writer.Add(Bytes{19} + U2(text));
  const uint16_t package = writer.Add(Bytes{20} + U2(text));

  const Result<ClassFile> parsed = ParseClass(writer.Finish());
  ASSERT_TRUE(parsed);
  const ConstantPool& pool = parsed->pool;
  EXPECT_EQ(parsed->name, "a/B");
  EXPECT_EQ(pool.Bits(integer), -2);
  EXPECT_EQ(pool.Bits(real), 0xBF800000);
  EXPECT_EQ(pool.Bits(wide), 0x100000002);
  EXPECT_EQ(pool.Bits(wide_real), 0x300000004);
  EXPECT_EQ(pool.String(string), "text");
  for (const uint16_t index : members) EXPECT_EQ(pool.Member(index).owner + pool.Member(index).name, "Cf");
  EXPECT_EQ(pool.Handle(handle).kind, HandleKind::kGetStatic);
  EXPECT_EQ(pool.MethodType(type), "text");
  for (const uint16_t index : dynamics) EXPECT_EQ(pool.Dynamic(index).bootstrap, 5);
  EXPECT_EQ(pool.TagAt(module), Tag::kModule);
  EXPECT_EQ(pool.TagAt(package), Tag::kPackage);
  for (const uint32_t bad : {0U, wide + 1U, package + 1U, uint32_t{integer}})
    EXPECT_THROW(pool.Utf8(bad), Refusal);
}

TEST(ClassFile, AttemptsNewerVersionsAndRefusesOlderOnes) {
  ClassWriter writer("A", "java/lang/Object");
  for (const int version : {45, 69, 90}) EXPECT_TRUE(ParseClass(writer.Finish(version))) << version;
  EXPECT_THAT(ParseClass(writer.Finish(44)).errors()[0].cause, HasSubstr("older than Java 1.0"));
  writer.Add({99});
  const Diagnostic error = ParseClass(writer.Finish(74)).errors()[0];
  EXPECT_THAT(error.cause, HasSubstr("unknown tag 99"));
  EXPECT_THAT(error.remedy, HasSubstr("It is for Java 30. Compile it with --release 25"));
}

TEST(ClassFile, RefusesEveryTruncation) {
  ClassWriter writer("A", "java/lang/Object");
  writer.AddMethod(kStatic, "f", "()V", {177});
  const Bytes whole = writer.Finish();
  ASSERT_TRUE(ParseClass(whole));
  for (size_t size = 0; size < whole.size(); ++size) {
    const Result<ClassFile> parsed = ParseClass(std::span(whole).first(size));
    ASSERT_FALSE(parsed) << size;
    EXPECT_EQ(parsed.errors()[0].code, codes::kMalformedClass);
  }
  EXPECT_FALSE(ParseClass(whole + Bytes{0}));
}

TEST(ClassFile, RefusesOversizedAndDeeplyNestedInput) {
  EXPECT_EQ(ParseClass(Bytes(kMaxClassBytes + 1)).errors()[0].code, codes::kTooLarge);
  ClassWriter writer("A", "java/lang/Object");
  Bytes annotation = U2(1) + U2(writer.Utf8("LB;")) + U2(1) + U2(writer.Utf8("value"));
  for (int depth = 0; depth < 100'000; ++depth) annotation.insert(annotation.end(), {'[', 0, 1});
  const Bytes attribute = writer.Attribute("RuntimeVisibleAnnotations", annotation);
  EXPECT_THAT(ParseClass(writer.Finish(61, attribute)).errors()[0].cause, HasSubstr("nest too deeply"));
}

TEST(Bytecode, GivesEachInstructionOneSpelling) {
  // iload_2; wide iinc 300, -2; tableswitch 7..8; return
  const Bytes table = U4(21) + U4(7) + U4(8) + U4(0xFFFFFFF9) + U4(21);
  const std::vector<Bytecode> code =
      Decode({301, Bytes{28, 196, 132, 1, 44, 255, 254, 170} + table + Bytes{177}});
  ASSERT_EQ(code.size(), 4U);
  EXPECT_EQ(std::pair(code[0].opcode, code[0].operand), std::pair(Opcode::kIload, 2));
  EXPECT_EQ(std::pair(code[1].operand, code[1].extra), std::pair(300, -2));
  EXPECT_THAT(code[2].keys, ElementsAre(7, 8));
  EXPECT_THAT(code[2].targets, ElementsAre(0, 3, 3));
}

TEST(Bytecode, RefusesBrokenCode) {
  const std::vector<Bytes> broken{{0},
                                  {202, 177},
                                  {167, 0, 1},
                                  {167, 255, 0},
                                  {21, 9, 177},
                                  {196, 96, 177},
                                  Bytes{170, 0, 0, 0} + U4(0) + U4(0) + U4(0x7FFFFFFF)};
  for (const Bytes& bytes : broken) EXPECT_THROW(Decode({1, bytes}), Refusal) << int{bytes[0]};
}

TEST(Names, DecodeModifiedUtf8AndDescriptors) {
  EXPECT_EQ(ToUtf8("gr\xC3\xB6\xE5\x8F\x98\xED\xA0\xBD\xED\xB8\x80"), "grö变😀");
  EXPECT_EQ(ToUtf8("\xC0\x80\xE5\x8F"), std::string("\0\xEF\xBF\xBD", 4));
  EXPECT_EQ(JavaName("[[Ljava/util/Map$Entry;") + JavaName("[F"), "java.util.Map$Entry[][]float[]");
  EXPECT_THAT(ParseSignature("(I[[JLa/B;)V").parameters, ElementsAre("I", "[[J", "La/B;"));
  for (const char* bad : {"", "(", "(I", "()", "(V)V", "(L;)V", "(La)V", "([)V", "()II"}) {
    EXPECT_THROW(ParseSignature(bad), Refusal) << bad;
  }
}

}  // namespace
}  // namespace kernlift::classfile
