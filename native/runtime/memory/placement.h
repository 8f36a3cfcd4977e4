#pragma once

#include <cstdint>
#include <string>

#include "native/runtime/memory/host_buffer.h"
#include "translator/types/launch.h"

namespace kernlift::runtime {

/// What becomes of one buffer in one launch.
struct Placement {
  /// How long the device has it.
  enum class Lifetime : uint8_t {
    kSlice,     ///< Each slice brings its own window of it.
    kLaunch,    ///< From the start of the launch to its end.
    kResident,  ///< Beyond the launch, for an explicit kernel or a `Resident` block.
  };
  /// How it gets there and back.
  enum class Transport : uint8_t {
    kStaged,    ///< Through staging memory, by the driver's copies.
    kShared,    ///< The host copies it into and out of the buffer's own storage.
    kZeroCopy,  ///< The device works on Java's array itself.
  };
  /// How results reach Java. Whichever it is, only what work items stored changes there.
  enum class Merge : uint8_t {
    kNone,              ///< There is nothing to copy back.
    kWhole,             ///< Every element of the span was stored, so all are copied.
    kWholeUnlessFault,  ///< As `kWhole`, but as `kChanges` after a fault.
    kChanges,           ///< The elements that differ from their twins are copied.
    kAtomic,            ///< Each change is applied atomically, on top of what other threads did.
  };

  bool NeedsTwin() const { return merge > Merge::kWhole; }

  Lifetime lifetime = Lifetime::kLaunch;
  Transport transport = Transport::kStaged;
  Merge merge = Merge::kNone;
  std::byte* address = nullptr;  ///< Of the array, for `kZeroCopy`.
};

/// What a device, and a launch's state on it, allow for all of the launch's buffers.
struct PlacementRules {
  /// From this size on the host can touch a buffer's storage.
  size_t shared_from_bytes = SIZE_MAX;
  /// Kernels can work on host memory at any address.
  bool allows_zero_copy = false;
  /// The device is the host's own processor. Otherwise its caches are not the host's.
  bool is_host = false;
  /// Java's arrays must stay as they are until the launch has ended well: the kernel has never run on the
  /// device, or its results may be thrown away.
  bool is_tentative = false;
};

/// Decides how a buffer of this lifetime travels and how its results return.
Placement Place(HostBuffer& host, const BufferUse& use, Placement::Lifetime lifetime,
                const PlacementRules& rules);

/// As "for the launch, staged, changes merged".
std::string ToString(const Placement& placement);

}  // namespace kernlift::runtime
