#include "translator/lower/host/lambdas.h"

#include <algorithm>
#include <array>
#include <optional>

#include "translator/classfile/bytecode.h"
#include "translator/classfile/names.h"
#include "translator/support/format.h"
#include "translator/support/refusal.h"

namespace kernlift::lower {
namespace {

constexpr std::string_view kLoopPackage = "dev/kernlift/internal/parallel/";
constexpr std::string_view kLambdaMark = "$$Lambda";

/// The call by which a lambda's class hands its captures on, as the first arguments.
std::optional<classfile::Bytecode> FindForwardingCall(const classfile::ClassFile& lambda) {
  for (const classfile::Method& method : lambda.methods) {
    if (!method.body || method.name.starts_with('<') || !method.Is(classfile::kPublic)) continue;
    for (const classfile::Bytecode& code : classfile::Decode(*method.body)) {
      if (code.In(classfile::Opcode::kInvokevirtual, classfile::Opcode::kInvokeinterface)) return code;
    }
  }
  return std::nullopt;
}

std::optional<std::string> ParameterName(const classfile::ClassFile& owner, const classfile::MemberName& name,
                                         size_t slot) {
  const classfile::Method* method = owner.FindMethod(name.name, name.descriptor);
  if (method == nullptr || !method->body) return std::nullopt;
  for (const classfile::LocalName& local : method->body->locals) {
    if (local.slot != slot || local.begin != 0) continue;
    // Kotlin puts a dollar before a captured variable.
    const std::string& text = owner.pool.Utf8(local.name);
    return classfile::ToUtf8(text.starts_with('$') ? text.substr(1) : text);
  }
  return std::nullopt;
}

std::string CaptureName(const FieldName& field, classfile::ClassLibrary& classes) {
  const classfile::ClassFile& lambda = classes.Get(field.owner);
  size_t number = 1;
  size_t slot = 0;
  for (const classfile::Field& earlier : lambda.fields) {
    if (earlier.name == field.name) break;
    ++number;
    slot += earlier.descriptor == "J" || earlier.descriptor == "D" ? 2 : 1;
  }
  std::optional<std::string> name;
  if (const auto call = FindForwardingCall(lambda)) {
    if (slot == 0 && call->opcode != classfile::Opcode::kInvokestatic) return "";
    const classfile::MemberName target = lambda.pool.Member(static_cast<uint32_t>(call->operand));
    classes.NoteUses(field.owner, {target.owner});
    name = ParameterName(classes.Get(target.owner), target, slot);
  }
  return name.value_or(Format("capture{}", number));
}

}  // namespace

std::string SourceNameOf(const FieldName& field, classfile::ClassLibrary& classes) {
  constexpr auto kFunctions = std::to_array<std::string_view>({"body", "operator", "earlier"});
  if (field.owner.starts_with(kLoopPackage) && std::ranges::count(kFunctions, field.name) > 0) return "";
  if (field.name.starts_with("arg$") && field.owner.find(kLambdaMark) != std::string::npos) {
    return CaptureName(field, classes);
  }
  // A variable that an inner class captured is in a field named `val$x`.
  return classfile::ToUtf8(field.name.starts_with("val$") ? field.name.substr(4) : field.name);
}

std::string SourceClassOf(Host& host, classfile::ClassLibrary& classes) {
  std::string kernel = host.ClassOf(host.Kernel());
  if (!kernel.starts_with(kLoopPackage)) return kernel;
  const std::vector<classfile::Field>& fields = classes.Get(kernel).fields;
  const auto field = std::ranges::find(fields, "body", &classfile::Field::name);
  if (field == fields.end()) return kernel;
  const auto body = host.ReadReference(host.Kernel(), {kernel, field->name, field->descriptor});
  if (!body || *body == ObjectId::kNull) return kernel;
  const std::string type = host.ClassOf(*body);
  std::string source = type.substr(0, type.find(kLambdaMark));
  classes.NoteUses(type, {source});
  try {
    classes.Chain(source);
    return source;
  } catch (const Refusal&) {
    return kernel;
  }
}

}  // namespace kernlift::lower
