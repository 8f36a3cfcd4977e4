#pragma once

#include <string>

#include "native/driver/opencl_c.h"
#include "native/driver/shared_library.h"

/// Where this library's own definitions of the `cl*` entry points send their calls. Only discovery changes
/// that, before any other thread has an object to call on.
namespace kernlift::driver {

/// To the functions that `library` exports. This suits an ICD loader, whose layers stay in effect, and a
/// whole implementation such as Apple's framework.
void DispatchThrough(const SharedLibrary& library);

/// To the ICD table that each object starts with. This serves drivers that no loader knows, beside those
/// that one does. Needs: every platform in use has `cl_khr_icd`.
void DispatchThroughObjects();

/// The driver's file. Needs: the platform has `cl_khr_icd`.
std::string DriverFileOf(cl_platform_id platform);

}  // namespace kernlift::driver
