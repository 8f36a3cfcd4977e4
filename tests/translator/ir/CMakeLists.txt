kernlift_add_tests(ir ${CMAKE_CURRENT_SOURCE_DIR} kernlift_ir_testing)
