// The calls that add a suppressed exception. They are written out in the caller, whose variables they change.
#include "translator/lift/lifter.h"
#include "translator/lift/recipes.h"

namespace kernlift::lift {

using ir::Op;

bool Lifter::LiftSuppression(const classfile::MemberName& method, const Values& arguments) {
  if (arguments.size() != 2 || !method.descriptor.ends_with("Ljava/lang/Throwable;)V") ||
      out_.TypeOf(arguments[0]) != ir::kRef) {
    return false;
  }
  const bool is_kotlins = method.owner.starts_with("kotlin/");
  if (is_kotlins && method.name == "closeFinally") {
    const std::string resource = classfile::ParseSignature(method.descriptor).parameters[0];
    LiftCloseFinally(classfile::ClassOfDescriptor(resource), arguments[0], arguments[1]);
    return true;
  }
  if (method.name != "addSuppressed") return false;
  if (!is_kotlins) {
    if (method.descriptor != "(Ljava/lang/Throwable;)V" ||
        !classes_.IsSubtype(method.owner, "java/lang/Throwable"))
      return false;
    Check(out_.Not(out_.Make(Op::kSame, ir::kBool, arguments)),
          Throwing("IllegalArgumentException", "Self-suppression not permitted"));
  }
  CheckNotNull(arguments[1], "Cannot suppress a null exception.");
  out_.Do(Op::kSuppress, arguments);
  return true;
}

// Kotlin's `use` ends in this. What `close` throws is suppressed by the cause, or thrown if there is none.
void Lifter::LiftCloseFinally(const std::string& interface, ValueId resource, ValueId cause) {
  const ir::BlockId close = out_.AddBlock();
  const ir::BlockId closed = out_.AddBlock();
  const ir::BlockId alone = out_.AddBlock();
  const ir::BlockId done = out_.AddBlock();
  const ValueId thrown = out_.AddParameter(closed, ir::kRef);
  const ValueId nothing = out_.Constant(ir::kRef, 0);
  out_.Branch(IsNull(resource), {closed, {nothing}}, {close});
  out_.MoveTo(close);
  out_.Jump(closed,
            {out_.Make(Op::kInvokeVirtual, ir::kRef, {resource}, SymbolOf({interface, "close", "()V"}))});
  out_.MoveTo(closed);
  out_.Branch(IsNull(cause), {alone}, {done});
  out_.MoveTo(alone);
  ThrowIfAny(thrown);
  out_.Jump(done);
  out_.MoveTo(done);
  out_.Do(Op::kSuppress, {cause, thrown});
}

}  // namespace kernlift::lift
