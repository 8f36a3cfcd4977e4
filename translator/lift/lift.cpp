#include "translator/lift/lift.h"

#include <utility>

#include "translator/lift/lifter.h"

namespace kernlift::lift {

ir::Function Lift(classfile::ResolvedMethod method, classfile::ClassLibrary& classes, Tables& tables) {
  constexpr int kMaxAttempts = 64;
  const std::optional<classfile::Body>& body = method.method->body;
  if (!body) classfile::Malformed("a method has no code");
  const Flow flow(*body);
  classes.NoteUses(method.owner->name, classfile::ClassesNamedIn(*body, *method.owner));
  Demotions demotions;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    if (auto function = Lifter(method, flow, classes, tables, demotions).Run()) return std::move(*function);
  }
  classfile::Malformed("the paths through a method disagree about what its variables hold");
}

}  // namespace kernlift::lift
