# Makes Zig's Clang the compiler for the target `zig_target`. Zig brings libc++, and the headers and link stubs of each
# system. The environment variable ZIG names its executable.
set(CMAKE_C_COMPILER $ENV{ZIG} cc -target ${zig_target})
set(CMAKE_CXX_COMPILER $ENV{ZIG} c++ -target ${zig_target})
foreach(language IN ITEMS C CXX)
  # Zig builds libc++ anew for each set of these options, so CMake's trial programs get the same as the library.
  set(CMAKE_${language}_FLAGS_INIT "-O2 -g0 -fPIC")
  set(CMAKE_${language}_ARCHIVE_CREATE "\"$ENV{ZIG}\" ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_APPEND "\"$ENV{ZIG}\" ar qs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
# No source is a C++ module, and Zig has no scanner for them.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_INSTALL_NAME_TOOL true)
set(CMAKE_PROJECT_kernlift_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/ZigLinking.cmake)
