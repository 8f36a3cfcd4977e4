#pragma once

#include <functional>

/// Objects that last as long as this library. They are not destroyed at exit, when other threads may still
/// use them and drivers may be gone, but only when a class loader that had its own copy of the library is
/// collected.
namespace kernlift::os {

/// What may hold a device's buffers and programs goes before the devices.
enum class Layer { kAboveDevices, kDevices };

/// Has `Unload` call `release`. Any thread may ask.
void AtUnload(Layer layer, std::function<void()> release);

/// Takes an object made with `new`.
template <typename T>
T& Lasting(T* object, Layer layer = Layer::kAboveDevices) {
  AtUnload(layer, [object] { delete object; });
  return *object;
}

/// Releases each layer, its newest first. Needs: nothing uses the library, now or later.
void Unload();

}  // namespace kernlift::os
