kernlift_add_tests(passes ${CMAKE_CURRENT_SOURCE_DIR} kernlift_ir_testing)
