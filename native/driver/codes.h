#pragma once

#include <string>
#include <utility>

#include "translator/support/diagnostic.h"

/// What discovery and the doctor can find. A number never changes its meaning.
namespace kernlift::codes {

inline constexpr Code kNoOpenClLibrary{202};
inline constexpr Code kBadOpenClLibrary{203};
inline constexpr Code kNoPlatforms{204};
inline constexpr Code kPlatformFails{205};
inline constexpr Code kPlatformEmpty{206};
inline constexpr Code kDeviceUnusable{207};
inline constexpr Code kUnlistedDriver{208};

// Why OpenCL does not show a GPU.
inline constexpr Code kNoKernelModule{210};
inline constexpr Code kNoDeviceNode{211};
inline constexpr Code kNodePermission{212};
inline constexpr Code kNoIcdFile{213};
inline constexpr Code kDriverShowsNoGpu{214};
inline constexpr Code kHiddenBySetting{215};

// What is wrong with an ICD file, or with the driver that it names.
inline constexpr Code kDriverMissing{220};
inline constexpr Code kMalformedIcdFile{221};
inline constexpr Code kLinkError{222};
inline constexpr Code kWrongArchitecture{223};
inline constexpr Code kNotADriver{224};
inline constexpr Code kDriverListsNothing{225};
inline constexpr Code kDriverPassedOver{226};
inline constexpr Code kNoVendorsFolder{227};

// A library stands in the way of a better one.
inline constexpr Code kLoaderShadowed{232};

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
