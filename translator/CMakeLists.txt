find_path(KERNLIFT_FMT_INCLUDE fmt/core.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/translator/tool/[^/]*$")
add_library(kernlift_translator STATIC ${sources})
kernlift_unity_by_folder(kernlift_translator)
target_include_directories(kernlift_translator PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# Only fmt's headers are used: support/format.cpp compiles its one copy, so nothing links to libfmt.
target_include_directories(kernlift_translator SYSTEM PUBLIC $<BUILD_INTERFACE:${KERNLIFT_FMT_INCLUDE}>)

add_library(kernlift_tool STATIC tool/command.cpp)
target_link_libraries(kernlift_tool PUBLIC kernlift_translator)
add_executable(kernlift-translate tool/main.cpp)
target_link_libraries(kernlift-translate PRIVATE kernlift_tool)
