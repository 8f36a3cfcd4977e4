#pragma once

#include <memory>

#include "native/runtime/device_context.h"
#include "native/runtime/request.h"
#include "translator/api/slicing.h"

/// Which arrays a device that shares the host's memory works on where they are, for a whole launch. Only
/// those can be that the collector lends for any time; slices borrow others for moments.
namespace kernlift::runtime {

/// The array's elements for as long as the result lives, or null if it is to be copied. Only a kernel that
/// `has_run` on the device may write to an array, so that one which cannot run there costs nothing.
std::shared_ptr<std::byte> LendForLaunch(HostBuffer& array, const BufferUse& use,
                                         const DeviceContext& context, bool has_run);

/// Whether slices would gain nothing, because every array that matters can be lent so.
bool CanLendInstead(const Slicing& slicing, const Request& request, const DeviceContext& context,
                    bool has_run);

}  // namespace kernlift::runtime
