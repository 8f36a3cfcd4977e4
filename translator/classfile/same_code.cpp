#include "translator/classfile/same_code.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "translator/classfile/bytecode.h"
#include "translator/support/format.h"
#include "translator/support/refusal.h"

namespace kernlift::classfile {
namespace {

std::string SpellConstant(const ConstantPool& pool, uint32_t index) {
  const auto spell = [](const MemberName& member) {
    return Format("{}.{}:{}", member.owner, member.name, member.descriptor);
  };
  switch (pool.TagAt(index)) {
    case Tag::kClass: return pool.ClassName(index);
    case Tag::kString: return pool.String(index);
    case Tag::kMethodType: return pool.MethodType(index);
    case Tag::kField:
    case Tag::kMethod:
    case Tag::kInterfaceMethod: return spell(pool.Member(index));
    case Tag::kMethodHandle: return spell(pool.Handle(index).member);
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return spell({"", pool.Dynamic(index).name, pool.Dynamic(index).descriptor});
    default: return std::to_string(pool.Bits(index));
  }
}

bool NamesConstant(const Bytecode& code) {
  using enum Opcode;
  return code.opcode == kLdc || code.In(kGetstatic, kNew) || code.opcode == kAnewarray ||
         code.In(kCheckcast, kInstanceof) || code.opcode == kMultianewarray;
}

bool HaveSameInstructions(const ClassFile& file, const Body& one, const ClassFile& loaded,
                          const Body& other) {
  return std::ranges::equal(Decode(one), Decode(other), [&](const Bytecode& left, const Bytecode& right) {
    if (std::tie(left.opcode, left.extra, left.targets, left.keys) !=
        std::tie(right.opcode, right.extra, right.targets, right.keys)) {
      return false;
    }
    if (!NamesConstant(left)) return left.operand == right.operand;
    const auto in_file = static_cast<uint32_t>(left.operand);
    const auto in_loaded = static_cast<uint32_t>(right.operand);
    return file.pool.TagAt(in_file) == loaded.pool.TagAt(in_loaded) &&
           SpellConstant(file.pool, in_file) == SpellConstant(loaded.pool, in_loaded);
  });
}

/// Whether each member has a partner in the other class. The JVM may add synthetic ones of its own.
template <typename Member, typename AreAlike>
bool PairUp(const std::vector<Member>& in_file, const std::vector<Member>& loaded,
            const AreAlike& are_alike) {
  constexpr int kMeaningful = kPublic | kPrivate | kProtected | kStatic | kFinal | kSynchronized | kVolatile;
  std::map<std::pair<std::string_view, std::string_view>, const Member*> unpaired;
  for (const Member& member : loaded) unpaired[{member.name, member.descriptor}] = &member;
  for (const Member& member : in_file) {
    const auto partner = unpaired.extract({member.name, member.descriptor});
    if (!partner || ((member.access ^ partner.mapped()->access) & kMeaningful) != 0 ||
        !are_alike(member, *partner.mapped())) {
      return false;
    }
  }
  return std::ranges::all_of(unpaired, [](const auto& entry) { return entry.second->Is(kSynthetic); });
}

}  // namespace

bool HasSameCode(const ClassFile& file, const ClassFile& loaded) {
  const auto have_same_body = [&](const Method& one, const Method& other) {
    if (!one.body || !other.body) return !one.body && !other.body;
    return HaveSameInstructions(file, *one.body, loaded, *other.body);
  };
  try {
    return file.super_name == loaded.super_name && file.interfaces == loaded.interfaces &&
           PairUp(file.fields, loaded.fields, [](const Field&, const Field&) { return true; }) &&
           PairUp(file.methods, loaded.methods, have_same_body);
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace kernlift::classfile
