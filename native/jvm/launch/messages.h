#pragma once

#include <jni.h>

#include <string>
#include <vector>

#include "native/jvm/objects/snapshot.h"
#include "translator/types/fault.h"

/// Spells out the text of an exception that a work item threw, or of something that it printed.
namespace kernlift::jvm {

/// The value of a typed piece as an object.
jobject Box(JNIEnv* env, const TextPiece& piece);

/// Replaces each piece that names one of the launch's strings by that string's text.
void FillInHostStrings(const Snapshot& snapshot, ExceptionRecipe& recipe);

/// In modified UTF-8. Needs: pieces with their values, and with the host's strings filled in.
std::string SpellText(JNIEnv* env, const std::vector<TextPiece>& pieces);

}  // namespace kernlift::jvm
