kernlift_add_tests(schedule ${CMAKE_CURRENT_SOURCE_DIR} kernlift_test_kernels ${KERNLIFT_OPENCL_LOADER})
target_include_directories(schedule_tests SYSTEM PRIVATE ${KERNLIFT_OPENCL_INCLUDE})

kernlift_add_oclgrind_test(Tuned.UnderOclgrind $<TARGET_FILE:schedule_tests> --gtest_filter=Edges.*)
