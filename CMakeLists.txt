cmake_minimum_required(VERSION 3.22)
project(kernlift VERSION 0.1.0 LANGUAGES CXX)

option(KERNLIFT_TESTS "Build the native tests" ON)
option(KERNLIFT_UNITY "Compile each folder as one file in a Release build" ON)
set(KERNLIFT_SANITIZE "" CACHE STRING "The value of -fsanitize, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Constant folding must round as Java does, so the host compiler may not fuse either.
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off)
# Designated initializers leave members out on purpose.
add_compile_options(-Wno-missing-field-initializers)
# When it optimises, GCC 12 sees an overlap in every `"literal" + std::string`.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Later ones suspect any reference that comes from a call with a temporary argument.
  add_compile_options(-Wno-dangling-reference)
endif()

if(KERNLIFT_SANITIZE)
  add_compile_options(-fsanitize=${KERNLIFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${KERNLIFT_SANITIZE})
endif()

# The kernels are what must be fast. -O3 would only make this build slower.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
include(cmake/Platform.cmake)
include(cmake/UnityByFolder.cmake)

add_subdirectory(translator)
add_subdirectory(native)
include(cmake/Install.cmake)
if(KERNLIFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
