kernlift_add_tests(support ${CMAKE_CURRENT_SOURCE_DIR} kernlift_translator)
