kernlift_add_tests(driver ${CMAKE_CURRENT_SOURCE_DIR} kernlift_native)
