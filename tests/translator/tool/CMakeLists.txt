kernlift_add_tests(tool ${CMAKE_CURRENT_SOURCE_DIR} kernlift_tool)
