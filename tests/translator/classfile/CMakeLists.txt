kernlift_add_tests(classfile ${CMAKE_CURRENT_SOURCE_DIR} kernlift_translator)
