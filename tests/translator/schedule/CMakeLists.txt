find_library(KERNLIFT_OPENCL_LOADER NAMES libOpenCL.so.1 OpenCL REQUIRED)
kernlift_add_tests(schedule ${CMAKE_CURRENT_SOURCE_DIR} kernlift_test_kernels ${KERNLIFT_OPENCL_LOADER})
target_include_directories(schedule_tests SYSTEM PRIVATE ${KERNLIFT_OPENCL_INCLUDE})

# Oclgrind reports races, divergent barriers and invalid accesses on its own, without failing the program.
find_program(KERNLIFT_OCLGRIND oclgrind REQUIRED)
add_test(NAME Tuned.UnderOclgrind
  COMMAND ${KERNLIFT_OCLGRIND} --data-races --uniform-writes $<TARGET_FILE:schedule_tests> --gtest_filter=Edges.*)
set_tests_properties(Tuned.UnderOclgrind PROPERTIES
  FAIL_REGULAR_EXPRESSION "data race;divergence;Invalid (read|write|memory);Unaligned;OCLGRIND FATAL")
