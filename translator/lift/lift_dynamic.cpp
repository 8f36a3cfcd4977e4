// `invokedynamic`: each bootstrap method that compilers use is replaced by what it would link.
#include <algorithm>

#include "translator/classfile/boxes.h"
#include "translator/lift/lifter.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lift {

using classfile::Bootstrap;
using classfile::DynamicName;
using classfile::Malformed;
using classfile::MemberName;
using classfile::Tag;
using ir::Op;

namespace {

constexpr const char* kObjectEquals = "(Ljava/lang/Object;Ljava/lang/Object;)Z";

uint16_t ArgumentOf(const Bootstrap& bootstrap, size_t index) {
  if (index >= bootstrap.arguments.size()) Malformed("a bootstrap method lacks an argument");
  return bootstrap.arguments[index];
}

/// A record has at most 255 components, and a lambda far fewer interfaces and bridges. Each is a copy of a
/// name.
void RequireFewArguments(const Bootstrap& bootstrap) {
  constexpr size_t kMaxArguments = 260;
  if (bootstrap.arguments.size() > kMaxArguments) classfile::Malformed("a call site has too many arguments");
}

}  // namespace

const Bootstrap& Lifter::BootstrapOf(const DynamicName& site) const {
  if (site.bootstrap >= method_.owner->bootstraps.size()) Malformed("a bootstrap method is missing");
  return method_.owner->bootstraps[site.bootstrap];
}

void Lifter::LiftDynamic(const Bytecode& code) {
  const DynamicName site = pool_.Dynamic(static_cast<uint32_t>(code.operand));
  const Bootstrap& bootstrap = BootstrapOf(site);
  const std::string linker = pool_.Handle(bootstrap.handle).member.owner;
  const classfile::Signature signature = classfile::ParseSignature(site.descriptor);
  const Values operands = PopArguments(signature.parameters);
  const auto takes = [&](std::initializer_list<ir::Type> types) {
    return std::ranges::equal(operands, types, {}, [&](ValueId value) { return out_.TypeOf(value); });
  };
  const auto names_selectors_type = [&](uint16_t label) {
    return pool_.TagAt(label) == Tag::kDynamic && pool_.Dynamic(label).name == signature.parameters[0];
  };
  const bool of_record = linker == "java/lang/runtime/ObjectMethods";
  const bool of_switch = linker == "java/lang/runtime/SwitchBootstraps";
  if (linker == "java/lang/invoke/LambdaMetafactory") {
    Push(LiftLambda(site, bootstrap, operands));
  } else if (linker == "java/lang/invoke/StringConcatFactory") {
    Push(LiftConcat(site, bootstrap, operands));
  } else if (of_switch && takes({ir::kRef, ir::kI32})) {
    Push(LiftPatternSwitch(site, bootstrap, operands));
  } else if (of_switch && operands.size() == 2 && out_.TypeOf(operands[1]) == ir::kI32 &&
             std::ranges::all_of(bootstrap.arguments, names_selectors_type)) {
    // Record patterns that share a primitive component: each label matches, so the first one allowed does.
    Push(operands[1]);
  } else if (of_record && site.name == "hashCode" && takes({ir::kRef})) {
    Push(LiftRecordHash(bootstrap, operands[0]));
  } else if (of_record && site.name == "toString" && takes({ir::kRef})) {
    Push(LiftRecordText(bootstrap, operands[0]));
  } else if (of_record && site.name == "equals" && takes({ir::kRef, ir::kRef})) {
    Push(LiftRecordEquals(bootstrap, operands[0], operands[1]));
  } else {
    const bool gives = signature.result != "V";
    const ValueId result = Unsupported(
        codes::kUnsupportedConstruct,
        Format("{}() is linked at run time by {}", classfile::ToUtf8(site.name), classfile::JavaName(linker)),
        "Compute the value before the launch and keep it in a field, or call an ordinary method.",
        gives ? TypeOfDescriptor(signature.result) : ir::kRef);
    if (gives) Push(result);
  }
}

ir::ValueId Lifter::LiftLambda(const DynamicName& site, const Bootstrap& bootstrap, Values captured) {
  constexpr int64_t kSerializable = 1;
  constexpr int64_t kMarkers = 2;
  constexpr int64_t kBridges = 4;
  RequireFewArguments(bootstrap);
  const classfile::Signature factory = classfile::ParseSignature(site.descriptor);
  size_t next = 0;
  const auto take = [&] { return ArgumentOf(bootstrap, next++); };
  Lambda lambda{{classfile::ClassOfDescriptor(factory.result)},
                site.name,
                {pool_.MethodType(take())},
                factory.parameters};
  lambda.target = pool_.Handle(take());
  lambda.instantiated = pool_.MethodType(take());
  const int64_t flags = next < bootstrap.arguments.size() ? pool_.Bits(take()) : 0;
  if ((flags & kSerializable) != 0) lambda.interfaces.emplace_back("java/io/Serializable");
  for (int64_t n = (flags & kMarkers) != 0 ? pool_.Bits(take()) : 0; n > 0; --n) {
    lambda.interfaces.push_back(pool_.ClassName(take()));
  }
  for (int64_t n = (flags & kBridges) != 0 ? pool_.Bits(take()) : 0; n > 0; --n) {
    lambda.descriptors.push_back(pool_.MethodType(take()));
  }
  return out_.Make(Op::kClosure, ir::kRef, std::move(captured), tables_.Add(std::move(lambda)));
}

ir::ValueId Lifter::LiftConcat(const DynamicName& site, const Bootstrap& bootstrap, const Values& values) {
  const std::vector<std::string> types = classfile::ParseSignature(site.descriptor).parameters;
  // In a recipe, \1 stands for the next operand and \2 for the next constant.
  const std::string recipe =
      bootstrap.arguments.empty() ? std::string(values.size(), '\1') : pool_.String(bootstrap.arguments[0]);
  Values parts;
  std::string descriptor = "(";
  size_t operand = 0;
  size_t constant = 1;
  for (size_t at = 0; at < recipe.size();) {
    const std::string literal = recipe.substr(at, recipe.find_first_of("\1\2", at) - at);
    if (recipe[at] == '\1') {
      if (operand == values.size()) Malformed("a string concatenation lacks an operand");
      descriptor += types[operand];
      parts.push_back(values[operand++]);
    } else {
      descriptor += "Ljava/lang/String;";
      parts.push_back(String(literal.empty() ? pool_.String(ArgumentOf(bootstrap, constant++)) : literal));
    }
    at += std::max<size_t>(literal.size(), 1);
  }
  return out_.Make(Op::kConcat, ir::kRef, std::move(parts), SymbolOf({.descriptor = descriptor + ")V"}));
}

// The first label from `operands[1]` on that matches; the number of labels if none does; -1 for null.
ir::ValueId Lifter::LiftPatternSwitch(const DynamicName& site, const Bootstrap& bootstrap,
                                      const Values& operands) {
  const std::string selector = classfile::ParseSignature(site.descriptor).parameters[0];
  const std::string enumeration = site.name == "enumSwitch" ? classfile::ClassOfDescriptor(selector) : "";
  auto index = static_cast<int32_t>(bootstrap.arguments.size());
  ValueId chosen = out_.Int(index);
  while (index-- > 0) {
    const ValueId number = out_.Int(index);
    const ValueId allowed = out_.Compare(Op::kLe, operands[1], number);
    const ValueId matches =
        MatchLabel(enumeration, bootstrap.arguments[static_cast<size_t>(index)], operands[0]);
    chosen = out_.Select(out_.Binary(Op::kAnd, allowed, matches), number, chosen);
  }
  const ValueId is_null = IsNull(operands[0]);
  return out_.Select(is_null, out_.Int(-1), chosen);
}

ir::ValueId Lifter::MatchLabel(const std::string& enumeration, uint16_t label, ValueId selector) {
  const auto is_constant = [&](const std::string& owner, const std::string& name) {
    const ir::SymbolId field = SymbolOf({owner, name, classfile::DescriptorOfClass(owner)});
    // Reading the constant would initialise its class, which only an object of that class shows to be done.
    const ir::BlockId compare = out_.AddBlock();
    const ir::BlockId done = out_.AddBlock();
    const ValueId no = out_.Bool(false);
    out_.Branch(InstanceOf(selector, owner), {compare}, {done, {no}});
    out_.MoveTo(compare);
    out_.Jump(done,
              {out_.Make(Op::kSame, ir::kBool, {selector, out_.Make(Op::kGetStatic, ir::kRef, {}, field)})});
    out_.MoveTo(done);
    return out_.AddParameter(done, ir::kBool);
  };
  const auto equals = [&](ValueId constant) {
    const ValueId equal =
        Call(Op::kInvoke, {"java/util/Objects", "equals", kObjectEquals}, {constant, selector})[0];
    return out_.Compare(Op::kNe, equal, out_.Int(0));
  };
  switch (pool_.TagAt(label)) {
    case Tag::kClass: return InstanceOf(selector, pool_.ClassName(label));
    case Tag::kString:
      return enumeration.empty() ? equals(String(pool_.String(label)))
                                 : is_constant(enumeration, pool_.String(label));
    case Tag::kInteger: {
      ValueId matches = out_.Bool(false);
      const ValueId number = out_.Int(static_cast<int32_t>(pool_.Bits(label)));
      for (const Primitive type : {Primitive::kByte, Primitive::kChar, Primitive::kShort, Primitive::kInt}) {
        const ValueId box = Call(Op::kInvoke, classfile::Boxing(type), {number})[0];
        matches = out_.Binary(Op::kOr, matches, equals(box));
      }
      return matches;
    }
    default: {
      // EnumDesc.of(ClassDesc.of(class name), constant name)
      const Bootstrap& constant = BootstrapOf(pool_.Dynamic(label));
      std::string owner = pool_.String(ArgumentOf(BootstrapOf(pool_.Dynamic(ArgumentOf(constant, 1))), 1));
      std::ranges::replace(owner, '.', '/');
      return is_constant(owner, pool_.String(ArgumentOf(constant, 2)));
    }
  }
}

std::vector<MemberName> Lifter::ComponentsOf(const Bootstrap& bootstrap) const {
  RequireFewArguments(bootstrap);
  std::vector<MemberName> components;
  for (size_t i = 2; i < bootstrap.arguments.size(); ++i) {
    components.push_back(pool_.Handle(bootstrap.arguments[i]).member);
    classfile::CheckFieldDescriptor(components.back().descriptor);
  }
  return components;
}

ir::ValueId Lifter::LiftRecordHash(const Bootstrap& bootstrap, ValueId record) {
  ValueId hash = out_.Int(0);
  for (const MemberName& field : ComponentsOf(bootstrap)) {
    MemberName hasher{"java/util/Objects", "hashCode", "(Ljava/lang/Object;)I"};
    if (!classfile::IsReference(field.descriptor)) {
      hasher = {classfile::BoxOf(PrimitiveOf(field.descriptor[0])), "hashCode",
                "(" + field.descriptor + ")I"};
    }
    const ValueId value =
        out_.Make(Op::kGetField, TypeOfDescriptor(field.descriptor), {record}, SymbolOf(field));
    const ValueId scaled = out_.Binary(Op::kMul, hash, out_.Int(31));
    hash = out_.Binary(Op::kAdd, scaled, Call(Op::kInvoke, hasher, {value})[0]);
  }
  return hash;
}

ir::ValueId Lifter::LiftRecordText(const Bootstrap& bootstrap, ValueId record) {
  const std::string& owner = method_.owner->name;
  std::string text = owner.substr(owner.find_last_of("/$") + 1);
  // A local class has a number before its name.
  text = text.erase(0, text.find_first_not_of("0123456789")) + "[";
  Values parts;
  std::string descriptor = "(";
  for (const MemberName& field : ComponentsOf(bootstrap)) {
    parts.push_back(String((parts.empty() ? std::exchange(text, "") : ", ") + field.name + "="));
    parts.push_back(out_.Make(Op::kGetField, TypeOfDescriptor(field.descriptor), {record}, SymbolOf(field)));
    descriptor += "Ljava/lang/String;" + field.descriptor;
  }
  parts.push_back(String(text + "]"));
  return out_.Make(Op::kConcat, ir::kRef, parts,
                   SymbolOf({.descriptor = descriptor + "Ljava/lang/String;)V"}));
}

ir::ValueId Lifter::LiftRecordEquals(const Bootstrap& bootstrap, ValueId record, ValueId other) {
  const ir::BlockId done = out_.AddBlock();
  const auto require = [&](ValueId holds) {
    const ir::BlockId next = out_.AddBlock();
    out_.Branch(holds, {next}, {done, {out_.Int(0)}});
    out_.MoveTo(next);
  };
  require(InstanceOf(other, method_.owner->name));
  for (const MemberName& field : ComponentsOf(bootstrap)) {
    const ir::Type type = TypeOfDescriptor(field.descriptor);
    const Values pair{out_.Make(Op::kGetField, type, {record}, SymbolOf(field)),
                      out_.Make(Op::kGetField, type, {other}, SymbolOf(field))};
    const MemberName comparer = type == ir::kRef
                                    ? MemberName{"java/util/Objects", "equals", kObjectEquals}
                                    : MemberName{classfile::BoxOf(PrimitiveOf(field.descriptor[0])),
                                                 "compare", Format("({0}{0})I", field.descriptor)};
    const ValueId outcome = Call(Op::kInvoke, comparer, pair)[0];
    require(out_.Compare(type == ir::kRef ? Op::kNe : Op::kEq, outcome, out_.Int(0)));
  }
  out_.Jump(done, {out_.Int(1)});
  out_.MoveTo(done);
  return out_.AddParameter(done, ir::kI32);
}

}  // namespace kernlift::lift
