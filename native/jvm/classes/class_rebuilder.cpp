#include "native/jvm/classes/class_rebuilder.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "native/jvm/base/references.h"
#include "translator/classfile/bytecode.h"
#include "translator/classfile/names.h"
#include "translator/support/refusal.h"

namespace kernlift::jvm {
namespace {

struct Unavailable {};

void Check(jvmtiError error) {
  if (error != JVMTI_ERROR_NONE) throw Unavailable();
}

/// Memory that JVMTI allocates for an answer.
template <typename T>
struct Answer {
  explicit Answer(jvmtiEnv* owner) : tool(owner) {}
  ~Answer() { tool->Deallocate(reinterpret_cast<unsigned char*>(data)); }
  Answer(const Answer&) = delete;
  Answer& operator=(const Answer&) = delete;

  std::span<T> items() const { return {data, static_cast<size_t>(count)}; }

  jvmtiEnv* tool;
  T* data = nullptr;
  jint count = 0;
};

struct Bytes {
  void U1(size_t value) { data.push_back(static_cast<uint8_t>(value)); }
  void U2(size_t value) {
    if (value > UINT16_MAX) throw Unavailable();
    U1(value >> 8);
    U1(value);
  }
  void U4(size_t value) {
    U2(value >> 16);
    U2(value & UINT16_MAX);
  }
  template <typename Range>
  void Append(const Range& more) {
    data.insert(data.end(), more.begin(), more.end());
  }

  std::vector<uint8_t> data;
};

/// Whether the code has call sites to link, or handlers. Without their table, those are code that nothing
/// leads to.
bool NeedsTables(std::span<const uint8_t> bytes) {
  const std::vector<classfile::Bytecode> code =
      classfile::Decode({.max_locals = UINT16_MAX, .bytes = {bytes.begin(), bytes.end()}});
  if (std::ranges::count(code, classfile::Opcode::kInvokedynamic, &classfile::Bytecode::opcode) > 0)
    return true;
  std::vector<bool> reached(code.size());
  for (std::vector<uint32_t> pending{0}; !pending.empty();) {
    const uint32_t position = pending.back();
    pending.pop_back();
    if (reached.at(position)) continue;
    reached[position] = true;
    pending.insert(pending.end(), code[position].targets.begin(), code[position].targets.end());
    if (code[position].FallsThrough()) pending.push_back(position + 1);
  }
  return std::find(reached.begin(), reached.end(), false) != reached.end();
}

class Rebuilder {
 public:
  /// Without `annotated` it writes only instructions, and those of every method.
  Rebuilder(jvmtiEnv* tool, JNIEnv* env, jclass type, const classfile::ClassFile* annotated)
      : tool_(tool), env_(env), type_(type), annotated_(annotated) {}

  std::vector<uint8_t> Run() {
    Answer<unsigned char> pool(tool_);
    Check(tool_->GetConstantPool(type_, &pool_count_, &pool.count, &pool.data));
    pool_.Append(pool.items());
    WriteHierarchy();
    WriteFields();
    WriteMethods();
    Attributes attributes = AnnotationsOf(annotated_);
    if (Answer<char> source(tool_); tool_->GetSourceFileName(type_, &source.data) == JVMTI_ERROR_NONE)
      attributes["SourceFile"].U2(AddText(source.data));
    Write(attributes, body_);

    jint minor = 0;
    jint major = 0;
    Check(tool_->GetClassVersionNumbers(type_, &minor, &major));
    Bytes file;
    file.U4(0xCAFEBABE);
    file.U2(static_cast<size_t>(minor));
    file.U2(static_cast<size_t>(major));
    file.U2(static_cast<size_t>(pool_count_));
    file.Append(pool_.data);
    file.Append(body_.data);
    return std::move(file.data);
  }

 private:
  using Attributes = std::map<std::string, Bytes>;

  size_t AddText(const std::string& text) {
    const auto [entry, fresh] = texts_.try_emplace(text, pool_count_);
    if (fresh) {
      StartConstant(classfile::Tag::kUtf8);
      pool_.U2(text.size());
      pool_.Append(text);
    }
    return entry->second;
  }

  /// Gives the constant's number. Its contents must follow.
  size_t StartConstant(classfile::Tag tag) {
    pool_.U1(static_cast<size_t>(tag));
    return static_cast<size_t>(pool_count_++);
  }

  void Write(const Attributes& attributes, Bytes& to) {
    to.U2(attributes.size());
    for (const auto& [name, contents] : attributes) {
      to.U2(AddText(name));
      to.U4(contents.data.size());
      to.Append(contents.data);
    }
  }

  Attributes AnnotationsOf(const classfile::Declaration* declaration) {
    if (declaration == nullptr || declaration->annotations.empty()) return {};
    Bytes list;
    list.U2(declaration->annotations.size());
    for (const classfile::Annotation& annotation : declaration->annotations) {
      list.U2(AddText(classfile::DescriptorOfClass(annotation.type)));
      list.U2(annotation.value ? 1 : 0);
      if (!annotation.value) continue;
      list.U2(AddText("value"));
      list.U1('I');
      list.U2(StartConstant(classfile::Tag::kInteger));
      pool_.U4(static_cast<uint32_t>(*annotation.value));
    }
    return {{"RuntimeVisibleAnnotations", list}};
  }

  size_t AddClass(jclass type) {
    const std::optional<std::string> name = InternalNameOf(tool_, type);
    if (!name) throw Unavailable();
    const size_t text = AddText(*name);
    const size_t number = StartConstant(classfile::Tag::kClass);
    pool_.U2(text);
    return number;
  }

  void WriteHierarchy() {
    jint access = 0;
    Check(tool_->GetClassModifiers(type_, &access));
    body_.U2(static_cast<uint16_t>(access));
    body_.U2(AddClass(type_));
    const Local<jclass> parent(env_, env_->GetSuperclass(type_));
    if (!parent) throw Unavailable();
    body_.U2(AddClass(*parent));
    Answer<jclass> interfaces(tool_);
    Check(tool_->GetImplementedInterfaces(type_, &interfaces.count, &interfaces.data));
    body_.U2(interfaces.items().size());
    for (jclass implemented : interfaces.items()) body_.U2(AddClass(*Local<jclass>(env_, implemented)));
  }

  void WriteMember(jint access, const Answer<char>& name, const Answer<char>& descriptor) {
    body_.U2(static_cast<uint16_t>(access));
    body_.U2(AddText(name.data));
    body_.U2(AddText(descriptor.data));
  }

  void WriteFields() {
    Answer<jfieldID> fields(tool_);
    Check(tool_->GetClassFields(type_, &fields.count, &fields.data));
    body_.U2(fields.items().size());
    for (jfieldID field : fields.items()) {
      Answer<char> name(tool_);
      Answer<char> descriptor(tool_);
      jint access = 0;
      Check(tool_->GetFieldName(type_, field, &name.data, &descriptor.data, nullptr));
      Check(tool_->GetFieldModifiers(type_, field, &access));
      WriteMember(access, name, descriptor);
      Write(
          AnnotationsOf(annotated_ == nullptr ? nullptr : annotated_->FindField(name.data, descriptor.data)),
          body_);
    }
  }

  void WriteMethods() {
    Answer<jmethodID> methods(tool_);
    Check(tool_->GetClassMethods(type_, &methods.count, &methods.data));
    body_.U2(methods.items().size());
    for (jmethodID method : methods.items()) {
      Answer<char> name(tool_);
      Answer<char> descriptor(tool_);
      Answer<unsigned char> code(tool_);
      jint access = 0;
      Check(tool_->GetMethodName(method, &name.data, &descriptor.data, nullptr));
      Check(tool_->GetMethodModifiers(method, &access));
      if ((access & (classfile::kNative | classfile::kAbstract)) == 0) {
        Check(tool_->GetBytecodes(method, &code.count, &code.data));
      }
      const bool is_withheld = annotated_ != nullptr && code.count > 0 && NeedsTables(code.items());
      WriteMember(is_withheld ? access | classfile::kNative : access, name, descriptor);
      Attributes attributes =
          AnnotationsOf(annotated_ == nullptr ? nullptr : annotated_->FindMethod(name.data, descriptor.data));
      if (code.count > 0 && !is_withheld) attributes["Code"] = CodeOf(method, code.items());
      Write(attributes, body_);
    }
  }

  Bytes CodeOf(jmethodID method, std::span<const uint8_t> code) {
    jint locals = 0;
    Check(tool_->GetMaxLocals(method, &locals));
    Bytes attribute;
    attribute.U2(UINT16_MAX);  // The stack's depth, which JVMTI does not tell.
    attribute.U2(static_cast<size_t>(locals));
    attribute.U4(code.size());
    attribute.Append(code);
    attribute.U2(0);
    Write(annotated_ == nullptr ? Attributes() : LinesOf(method), attribute);
    return attribute;
  }

  Attributes LinesOf(jmethodID method) {
    Answer<jvmtiLineNumberEntry> lines(tool_);
    if (tool_->GetLineNumberTable(method, &lines.count, &lines.data) != JVMTI_ERROR_NONE) return {};
    Bytes table;
    table.U2(lines.items().size());
    for (const jvmtiLineNumberEntry& line : lines.items()) {
      table.U2(static_cast<size_t>(line.start_location));
      table.U2(static_cast<size_t>(line.line_number));
    }
    return {{"LineNumberTable", table}};
  }

  jvmtiEnv* tool_;
  JNIEnv* env_;
  jclass type_;
  const classfile::ClassFile* annotated_;
  jint pool_count_ = 0;
  std::map<std::string, size_t> texts_;
  Bytes pool_;
  Bytes body_;
};

std::optional<std::vector<uint8_t>> TryToRebuild(Rebuilder rebuilder) {
  try {
    return rebuilder.Run();
  } catch (const Unavailable&) {
    return std::nullopt;
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> InternalNameOf(jvmtiEnv* tool, jclass type) {
  Answer<char> signature(tool);
  if (tool->GetClassSignature(type, &signature.data, nullptr) != JVMTI_ERROR_NONE) return std::nullopt;
  const std::string_view descriptor = signature.data;
  std::string name(descriptor.substr(1, descriptor.size() - 2));
  // JVMTI puts a dot before a hidden class's address, where the class's own constants have a plus.
  std::ranges::replace(name, '.', '+');
  return name;
}

std::optional<std::vector<uint8_t>> RebuildInstructions(jvmtiEnv* tool, JNIEnv* env, jclass type) {
  return TryToRebuild({tool, env, type, nullptr});
}

std::optional<std::vector<uint8_t>> RebuildClass(jvmtiEnv* tool, JNIEnv* env, jclass type,
                                                 const classfile::ClassFile& annotated) {
  return TryToRebuild({tool, env, type, &annotated});
}

}  // namespace kernlift::jvm
