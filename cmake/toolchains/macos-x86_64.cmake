# Intel Macs with macOS 10.15 or later.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(zig_target x86_64-macos.10.15)
include(${CMAKE_CURRENT_LIST_DIR}/Zig.cmake)
