#pragma once

#include <jni.h>

#include <memory>
#include <vector>

#include "translator/types/regions.h"

/// Reads direct buffers and native segments, and keeps their arenas open while their memory is in use.
namespace kernlift::jvm {

/// Keeps its object alive. Any Java thread may use or destroy it.
using Strong = std::shared_ptr<_jobject>;

struct View {
  /// What would keep the calling thread from using it now.
  Barred BarredNow() const;
  /// Whether only one thread may use it.
  bool IsConfined() const;

  Extent extent;
  int64_t start = 0;         ///< The byte of the device's copy at which it lies.
  size_t element_bytes = 1;  ///< More only for a buffer of wider elements.
  bool is_writable = false;
  /// Whether it may lack some of its memory, as a segment does whose size the program has overstated.
  bool may_overreach = false;
  Strong object;  ///< The collector frees a direct buffer's memory only once this has gone.
  Strong arena;   ///< The JDK's session, or null.
};

/// While an arena is held, its `close` throws `IllegalStateException`, as it does during a call of a native
/// function. For one thread.
class ArenaHold {
 public:
  ArenaHold() = default;
  ~ArenaHold();
  ArenaHold(const ArenaHold&) = delete;
  ArenaHold& operator=(const ArenaHold&) = delete;

  /// Holds the arena until this is destroyed, or says why it cannot. Null stands for one that never closes.
  Barred Add(const Strong& arena);

 private:
  std::vector<Strong> held_;
};

/// Needs: a direct buffer or a native segment. Its memory stays valid for as long as `hold` lives.
View ReadView(JNIEnv* env, jobject object, ArenaHold& hold);

/// Gives each view the start that `Arrange` finds.
Arrangement ArrangeViews(std::vector<View>& views);

}  // namespace kernlift::jvm
