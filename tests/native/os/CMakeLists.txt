add_library(os_test_library MODULE library/answer.cpp)
kernlift_add_tests(os ${CMAKE_CURRENT_SOURCE_DIR} kernlift_native)
add_dependencies(os_tests os_test_library)
target_compile_definitions(os_tests PRIVATE KERNLIFT_TEST_LIBRARY="$<TARGET_FILE:os_test_library>")
