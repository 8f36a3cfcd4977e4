#pragma once

#include <string>
#include <utility>

#include "translator/support/diagnostic.h"

/// What discovery can find. A number never changes its meaning.
namespace kernlift::codes {

inline constexpr Code kNoOpenClLibrary{202};
inline constexpr Code kBadOpenClLibrary{203};
inline constexpr Code kNoPlatforms{204};
inline constexpr Code kPlatformFails{205};
inline constexpr Code kPlatformEmpty{206};
inline constexpr Code kDeviceUnusable{207};
inline constexpr Code kUnlistedDriver{208};

}  // namespace kernlift::codes

namespace kernlift::driver {

inline Diagnostic Finding(Code code, std::string cause, std::string remedy, std::string log = "") {
  return {.code = code,
          .stage = Stage::kDiscovery,
          .cause = std::move(cause),
          .remedy = std::move(remedy),
          .log = std::move(log)};
}

}  // namespace kernlift::driver
