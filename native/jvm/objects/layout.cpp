#include "native/jvm/objects/layout.h"

#include <algorithm>
#include <map>

#include "native/jvm/base/support.h"
#include "native/jvm/objects/live_host.h"
#include "translator/classfile/names.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::jvm {
namespace {

bool IsPrimitiveArray(const std::string& class_name) {
  return class_name.size() == 2 && class_name[0] == '[';
}

class Resolver {
 public:
  Resolver(JNIEnv* env, const Binding& binding, const ClassDirectory& classes)
      : env_(env), shape_(binding.shape), classes_(classes), layout_{.binding = binding} {}

  Result<std::shared_ptr<const Layout>> Run() {
    ResolveNodes();
    for (const Link& link : shape_.links) layout_.links.Add(Resolve(link));
    for (const ScalarArgument& scalar : layout_.binding.scalars) {
      const ScalarSource& source = scalar.source;
      const bool is_field = source.kind == ScalarSource::Kind::kField;
      KL_INVARIANT(is_field || source.kind == ScalarSource::Kind::kSeed ||
                   layout_.nodes[source.node].is_array || IsOfViews(source.node));
      layout_.scalars.push_back(is_field ? Resolve(source.node, source.field, scalar.type) : FieldHandle());
    }
    for (const BufferArgument& buffer : layout_.binding.buffers) layout_.columns.push_back(Resolve(buffer));
    if (!errors_.empty()) return errors_;
    return std::make_shared<const Layout>(std::move(layout_));
  }

 private:
  bool IsOfViews(NodeId node) const {
    return std::ranges::any_of(
        shape_.regions, [node](const Region& region) { return std::ranges::count(region.views, node) > 0; });
  }

  void ResolveNodes() {
    std::map<std::string, std::vector<NodeId>> by_class;
    for (const NodeId id : shape_.nodes.ids()) {
      const Node& node = shape_.nodes[id];
      const Local<jclass> type = classes_.Find(env_, node.class_name);
      KL_INVARIANT(static_cast<bool>(type));
      layout_.nodes.Add({Weak(env_, *type), node.class_name.starts_with('[') || node.IsString()});
      for (const FixedBits& fixed : node.fixed_bits)
        layout_.nodes[id].fixed_fields.push_back(Resolve(id, fixed.field));
      layout_.needs_walk |= node.is_table;
      if (!node.IsString() &&
          (!node.is_table || !node.class_name.starts_with('[') || IsPrimitiveArray(node.class_name))) {
        by_class[node.class_name].push_back(id);
      }
    }
    for (auto& [name, nodes] : by_class) {
      if (nodes.size() > 1) layout_.rivals.push_back(std::move(nodes));
    }
  }

  Layout::LinkHandle Resolve(const Link& link) {
    const auto is_table = [&](NodeId id) { return id != kStatics && shape_.nodes[id].is_table; };
    Layout::LinkHandle handle;
    if (link.field) {
      KL_INVARIANT(!IsPrimitiveLetter(link.field->descriptor.at(0)));
      handle.field = Resolve(link.from, *link.field);
      const std::string declared = classfile::ClassOfDescriptor(link.field->descriptor);
      handle.is_typed = (IsPrimitiveArray(declared) || declared == kStringClass) &&
                        link.targets.size() == 1 && shape_.nodes[link.targets[0]].class_name == declared;
      handle.is_direct = !is_table(link.from) && std::ranges::none_of(link.targets, is_table);
    } else {
      KL_INVARIANT(layout_.nodes[link.from].is_array &&
                   !IsPrimitiveArray(shape_.nodes[link.from].class_name));
    }
    handle.leads_to_tables = !link.targets.empty() && std::ranges::all_of(link.targets, is_table);
    layout_.needs_walk |= !handle.is_direct;
    return handle;
  }

  FieldHandle Resolve(const BufferArgument& buffer) {
    const BufferSource& source = buffer.source;
    switch (source.kind) {
      case BufferSource::Kind::kColumn:
        KL_INVARIANT(source.node != kStatics);
        return Resolve(source.node, source.field, buffer.element);
      case BufferSource::Kind::kElements: {
        const Node& node = shape_.nodes[source.node];
        const std::string class_name = node.IsString() ? "[C" : node.class_name;
        const bool may_be_widened = class_name == "[B" && !node.is_table;
        KL_INVARIANT(IsPrimitiveArray(class_name) &&
                     (PrimitiveOf(class_name[1]) == buffer.element || may_be_widened));
        break;
      }
      case BufferSource::Kind::kTags:
      case BufferSource::Kind::kRows:
        layout_.links[source.link].is_listed = true;
        layout_.needs_walk = true;
        break;
      case BufferSource::Kind::kOffsets:
      case BufferSource::Kind::kLengths: KL_INVARIANT(shape_.nodes[source.node].is_table); break;
      case BufferSource::Kind::kRegion:
      case BufferSource::Kind::kViewStarts:
      case BufferSource::Kind::kViewsBarred: KL_INVARIANT(IsOfViews(source.node)); break;
      case BufferSource::Kind::kText:
      case BufferSource::Kind::kPrintLog: break;
    }
    return {};
  }

  FieldHandle Resolve(NodeId holder, const FieldName& field, Primitive type) {
    KL_INVARIANT(PrimitiveOf(field.descriptor.at(0)) == type);
    return Resolve(holder, field);
  }

  FieldHandle Resolve(NodeId holder, const FieldName& field) {
    const Local<jclass> owner = classes_.Find(env_, field.owner);
    jfieldID id = FindField(env_, *owner, field, holder == kStatics);
    if (id != nullptr && holder == kStatics) return {id, Weak(env_, *owner)};
    if (id != nullptr &&
        env_->IsAssignableFrom(*layout_.nodes[holder].type.Lock<jclass>(env_), *owner) != JNI_FALSE) {
      return {id};
    }
    errors_.push_back({.code = codes::kMemberNotFound,
                       .cause = Format("the field {}.{} cannot be read", classfile::JavaName(field.owner),
                                       classfile::ToUtf8(field.name)),
                       .remedy =
                           "Check that the class's static initialiser does not throw, and that the class "
                           "files were compiled together."});
    return {};
  }

  JNIEnv* env_;
  const Shape& shape_;
  const ClassDirectory& classes_;
  Layout layout_;
  Diagnostics errors_;
};

}  // namespace

Result<std::shared_ptr<const Layout>> Layout::Resolve(JNIEnv* env, const Binding& binding,
                                                      const ClassDirectory& classes) {
  return Resolver(env, binding, classes).Run();
}

}  // namespace kernlift::jvm
