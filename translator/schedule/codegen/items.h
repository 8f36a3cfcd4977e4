#pragma once

#include "translator/schedule/base/mapping.h"
#include "translator/schedule/base/writer.h"

/// From a position along a mapping's axes to the user's work item.
namespace kernlift::schedule {

/// The axes from `first` on, of the position that `number` counts with the earliest of them running fastest.
Values Digits(Writer& code, ir::ValueId number, size_t first, const Mapping& mapping);
/// The axes after the first two, taken from the device's id in dimension 2.
Values OuterAxes(Writer& code, const Mapping& mapping);
/// All the axes of a work item that runs one of the user's.
Values DeviceAxes(Writer& code, const Mapping& mapping);
/// Whether the position is one of the user's items.
ir::ValueId IsInside(Writer& code, const Mapping& mapping, const Values& axes);

/// Makes the kernel function take the axes as parameters, or makes another function read them from the
/// device. Replaces what only the user's range knows by those axes and words, and gives each check the user's
/// ids. Values and blocks keep their ids.
void BindItem(ir::FunctionId id, const Mapping& mapping, ir::Module& module);

}  // namespace kernlift::schedule
