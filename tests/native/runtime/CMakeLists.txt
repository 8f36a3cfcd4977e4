kernlift_add_tests(runtime ${CMAKE_CURRENT_SOURCE_DIR} kernlift_native)
