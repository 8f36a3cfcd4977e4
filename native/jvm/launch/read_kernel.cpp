#include "native/jvm/launch/read_kernel.h"

#include <cstdint>

#include "native/runtime/base/codes.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::jvm {
namespace {

using runtime::Outcome;

/// Devices index a table's arrays with ints.
std::optional<Diagnostic> FindOverlongTable(const Snapshot& snapshot) {
  const Layout& layout = snapshot.layout();
  if (!layout.needs_walk) return std::nullopt;
  for (const NodeId node : layout.nodes.ids()) {
    const Snapshot::Table* table = snapshot.table(node);
    if (table == nullptr || table->starts.back() <= INT32_MAX) continue;
    return Diagnostic{
        .code = codes::kBufferTooLarge,
        .stage = Stage::kCapability,
        .cause = Format("the rows of a nested array hold {} elements together, and a device can "
                        "index at most {}",
                        table->starts.back(), INT32_MAX),
        .remedy = "Give the kernel fewer rows at a time."};
  }
  return std::nullopt;
}

/// Null if the kernel is refused.
std::unique_ptr<Reading> ReadAfresh(JNIEnv* env, KernelClass& type, jobject kernel, Outcome& outcome) {
  const runtime::Stopwatch stopwatch(outcome.times.translate);
  Result<std::unique_ptr<Reading>> reading = type.Read(env, kernel);
  const std::optional<Diagnostic> overlong =
      reading ? FindOverlongTable((*reading)->snapshot()) : std::nullopt;
  if (reading && !overlong) return std::move(*reading);
  outcome.Refuse(overlong ? Diagnostics{*overlong} : reading.errors());
  return nullptr;
}

}  // namespace

// Numbering the objects and rows that it reaches takes some of Java's heap.
std::unique_ptr<Reading> ReadKernel(JNIEnv* env, KernelClass& type, jobject kernel, Outcome& outcome) {
  try {
    std::unique_ptr<Reading> reading = type.Reread(env, kernel);
    return reading ? std::move(reading) : ReadAfresh(env, type, kernel, outcome);
  } catch (const PendingJavaException&) {
    if (!ClearOutOfMemory(env)) throw;
  }
  outcome.Refuse({{.code = codes::kHeapFull,
                   .stage = Stage::kTransfer,
                   .cause = "Java's heap has no room to number the objects and rows that the kernel reaches, "
                            "which takes up to 36 bytes for each",
                   .remedy = "Raise -Xmx, or keep the data in a few arrays of primitives."}});
  return nullptr;
}

}  // namespace kernlift::jvm
