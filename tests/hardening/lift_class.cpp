#include "tests/hardening/lift_class.h"

#include "tests/translator/classfile/class_writer.h"
#include "translator/ir/validator.h"
#include "translator/lift/lift.h"
#include "translator/support/format.h"
#include "translator/support/refusal.h"

namespace kernlift::hardening {
namespace {

std::string SuperclassOfStub(const std::string& name) {
  if (name == "java/lang/Object") return "";
  if (name == "java/lang/Exception" || name == "java/lang/Error") return "java/lang/Throwable";
  if (name == "java/lang/RuntimeException") return "java/lang/Exception";
  if (name.ends_with("Exception")) return "java/lang/RuntimeException";
  return name.ends_with("Error") ? "java/lang/Error" : "java/lang/Object";
}

template <typename Work>
void Record(Fate& fate, const std::string& what, const Work& work) {
  try {
    work();
  } catch (const Refusal& refusal) {
    fate.refusals.push_back(refusal.diagnostic());
  } catch (const std::logic_error& error) {
    fate.defects.push_back(Format("{}: {}", what, error.what()));
  }
}

void Link(const classfile::ClassFile& file, classfile::ClassLibrary& classes) {
  classes.InstanceFields(file.name);
  if (!file.fields.empty())
    classes.ResolveField({file.name, file.fields.back().name, file.fields.back().descriptor});
  if (file.methods.empty()) return;
  const classfile::Method& last = file.methods.back();
  classes.SelectMethod(file.name, classes.ResolveMethod({file.name, last.name, last.descriptor}));
}

void LiftMethod(classfile::ResolvedMethod method, classfile::ClassLibrary& classes, Fate& fate) {
  ir::Module module{.form = ir::Form::kObjects};
  lift::Tables tables(module);
  module.functions.Add(lift::Lift(method, classes, tables));
  ++fate.lifted_methods;
  for (std::string& problem : ir::Validate(module)) fate.defects.push_back(std::move(problem));
}

}  // namespace

Fate LiftClass(std::span<const uint8_t> bytes) {
  const Result<classfile::ClassFile> file = classfile::ParseClass(bytes);
  if (!file) return {.refusals = file.errors()};
  classfile::ClassLibrary classes([&](const std::string& name) {
    if (name == file->name) return classfile::Bytes(bytes.begin(), bytes.end());
    return classfile::ClassWriter(name, SuperclassOfStub(name)).Finish();
  });
  Fate fate;
  Record(fate, "linking", [&] { Link(*file, classes); });
  for (const classfile::Method& method : file->methods) {
    if (method.body) Record(fate, method.name, [&] { LiftMethod({&*file, &method}, classes, fate); });
  }
  return fate;
}

}  // namespace kernlift::hardening
