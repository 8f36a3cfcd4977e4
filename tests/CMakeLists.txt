find_package(GTest REQUIRED)
include(GoogleTest)

# Makes the GoogleTest executable NAME_tests from every source file in FOLDER, linked to the remaining arguments.
function(kernlift_add_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  target_compile_definitions(${name}_tests PRIVATE KERNLIFT_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  # The tests' own code is not worth the optimiser's time.
  target_compile_options(${name}_tests PRIVATE -O0)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt translator/*/CMakeLists.txt native/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
