#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "translator/classfile/class_file.h"

namespace kernlift::classfile {

struct ResolvedField {
  const ClassFile* owner = nullptr;
  const Field* field = nullptr;
};

struct ResolvedMethod {
  const ClassFile* owner = nullptr;
  const Method* method = nullptr;
};

/// Parses classes on first use and links them by the JVM's rules. Everything throws a `Refusal` for a class
/// or member that is missing or malformed. What it returns lasts as long as the library.
class ClassLibrary {
 public:
  using Source = std::function<std::optional<std::vector<uint8_t>>(const std::string& name)>;

  /// Hears which classes a class names. See `Host::NoteUses`.
  using Listener = std::function<void(const std::string& user, const std::vector<std::string>& names)>;

  explicit ClassLibrary(Source source, Listener listener = nullptr)
      : source_(std::move(source)), listener_(std::move(listener)) {}

  /// Call it before following a class's code to others.
  void NoteUses(const std::string& user, const std::vector<std::string>& names) const {
    if (listener_) listener_(user, names);
  }

  const ClassFile& Get(const std::string& name);
  /// The class and then its superclasses. An array has those of `Object`.
  const std::vector<const ClassFile*>& Chain(const std::string& name);
  /// Whether `instanceof` holds. Either class may be an array's.
  bool IsSubtype(const std::string& name, const std::string& ancestor);

  /// The classes whose static initialisers a first use of this one runs, itself included.
  std::vector<const ClassFile*> InitialisedWith(const std::string& name);
  /// Those that an object of a class that implements this interface brings in: the ones with default methods.
  std::vector<const ClassFile*> InterfacesWithCode(const std::string& name);

  ResolvedField ResolveField(const MemberName& field);
  /// The declaration that a call names.
  ResolvedMethod ResolveMethod(const MemberName& method);
  /// What a virtual call of `declared` runs on an object of exactly the class `receiver`.
  ResolvedMethod SelectMethod(const std::string& receiver, ResolvedMethod declared);
  /// Inherited ones first.
  const std::vector<ResolvedField>& InstanceFields(const std::string& name);

 private:
  /// The chain, then every interface that it implements.
  const std::vector<const ClassFile*>& Ancestors(const std::string& name);
  /// Of the most specific declarations in interfaces, one with a body if there is one.
  ResolvedMethod FindInInterfaces(const std::string& name, const std::string& method,
                                  const std::string& descriptor);

  Source source_;
  Listener listener_;
  std::unordered_map<std::string, ClassFile> classes_;
  std::unordered_map<std::string, std::vector<const ClassFile*>> chains_;
  std::unordered_map<std::string, std::vector<const ClassFile*>> ancestors_;
  std::unordered_map<std::string, std::vector<ResolvedField>> instance_fields_;
};

}  // namespace kernlift::classfile
