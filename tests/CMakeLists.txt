option(KERNLIFT_DEVICE_TESTS "Run the tests that need PoCL and Oclgrind" ON)
set(KERNLIFT_GTEST_SOURCES "" CACHE PATH "GoogleTest's sources, where it is not installed for the target")

# Zig adds a sanitizer to code that is not optimised, as the tests are.
if(DEFINED zig_target)
  add_compile_options(-fno-sanitize=undefined)
endif()

include(GoogleTest)
if(KERNLIFT_GTEST_SOURCES)
  set(INSTALL_GTEST OFF CACHE BOOL "")
  enable_language(C)
  add_subdirectory(${KERNLIFT_GTEST_SOURCES} googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

if(KERNLIFT_DEVICE_TESTS)
  find_library(KERNLIFT_OPENCL_LOADER NAMES libOpenCL.so.1 OpenCL REQUIRED)
  find_program(KERNLIFT_OCLGRIND oclgrind REQUIRED)
else()
  # Its entry points fail until it has found a driver. A test that gets as far as asking for one is skipped.
  set(KERNLIFT_OPENCL_LOADER kernlift_native)
  set(kernlift_test_properties SKIP_REGULAR_EXPRESSION "description \"clGetPlatformIDs\"")
endif()

# Makes the GoogleTest executable NAME_tests from every source file in FOLDER, linked to the remaining arguments.
function(kernlift_add_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_tests ${sources})
  kernlift_unity_by_folder(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  target_compile_definitions(${name}_tests PRIVATE KERNLIFT_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  # The tests' own code is not worth the optimiser's time.
  target_compile_options(${name}_tests PRIVATE -O0)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
    PROPERTIES LABELS ${name} ENVIRONMENT KL_VALIDATE_IR=1 ${kernlift_test_properties})
endfunction()

# Runs the remaining arguments under Oclgrind, which reports races, divergent barriers and invalid accesses without
# failing the program. It has to be the first library in the process, and so has a sanitizer's runtime.
function(kernlift_add_oclgrind_test name)
  if(KERNLIFT_DEVICE_TESTS AND NOT KERNLIFT_SANITIZE)
    add_test(NAME ${name} COMMAND ${KERNLIFT_OCLGRIND} --data-races --uniform-writes ${ARGN})
    set_tests_properties(${name} PROPERTIES
      FAIL_REGULAR_EXPRESSION "data race;divergence;Invalid (read|write|memory);Unaligned;OCLGRIND FATAL")
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt translator/*/CMakeLists.txt native/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
