find_package(fmt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/translator/tool/[^/]*$")
add_library(kernlift_translator STATIC ${sources})
kernlift_unity_by_folder(kernlift_translator)
target_include_directories(kernlift_translator PUBLIC ${PROJECT_SOURCE_DIR})
# Only fmt's headers are used: support/format.cpp compiles its one copy, so nothing links to libfmt.
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(kernlift_translator SYSTEM PUBLIC ${fmt_headers})

add_library(kernlift_tool STATIC tool/command.cpp)
target_link_libraries(kernlift_tool PUBLIC kernlift_translator)
add_executable(kernlift-translate tool/main.cpp)
target_link_libraries(kernlift-translate PRIVATE kernlift_tool)
