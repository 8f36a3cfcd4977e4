# ARMv7 with hard float and without NEON, as Debian's armhf has it, and glibc 2.28 or later.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(zig_target arm-linux-gnueabihf.2.28 -mcpu=generic+v7a+vfp3d16-neon-d32)
include(${CMAKE_CURRENT_LIST_DIR}/Zig.cmake)
