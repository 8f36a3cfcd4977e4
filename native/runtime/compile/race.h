#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "native/runtime/queue/pacer.h"

namespace kernlift::runtime {

/// Finds the fastest of a few entrants from times that are noisy. They take turns, and each counts with its
/// shortest time. The first is the incumbent, which stays unless another is clearly faster.
class Race {
 public:
  explicit Race(size_t entrants) : entrants_(entrants) {}

  /// Whose turn it is; nothing once the race is over. It ends even if no time is ever noted.
  std::optional<size_t> Next();
  void Note(size_t entrant, Seconds time);
  size_t Winner() const;

 private:
  struct Entrant {
    int turns = 0;
    int times = 0;
    Seconds best = Seconds::max();
  };

  std::vector<Entrant> entrants_;
};

}  // namespace kernlift::runtime
