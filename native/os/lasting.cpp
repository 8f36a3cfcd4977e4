#include "native/os/lasting.h"

#include <mutex>
#include <utility>

namespace kernlift::os {
namespace {

/// A list with no destructor, since threads may add to it while the process exits.
struct Release {
  std::function<void()> call;
  Release* older;
};

std::mutex releases_mutex;
Release* newest_above_devices = nullptr;
Release* newest_of_devices = nullptr;

}  // namespace

void AtUnload(Layer layer, std::function<void()> release) {
  const std::lock_guard lock(releases_mutex);
  Release*& newest = layer == Layer::kDevices ? newest_of_devices : newest_above_devices;
  newest = new Release{std::move(release), newest};
}

void Unload() {
  for (Release** newest : {&newest_above_devices, &newest_of_devices}) {
    while (*newest != nullptr) {
      const Release* release = std::exchange(*newest, (*newest)->older);
      release->call();
      delete release;
    }
  }
}

}  // namespace kernlift::os
