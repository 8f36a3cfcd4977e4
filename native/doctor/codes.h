#pragma once

#include "native/driver/codes.h"  // IWYU pragma: export

/// What the doctor can find. A number never changes its meaning.
namespace kernlift::codes {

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

}  // namespace kernlift::codes
