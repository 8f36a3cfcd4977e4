find_library(KERNLIFT_OPENCL_LOADER NAMES libOpenCL.so.1 OpenCL REQUIRED)
kernlift_add_tests(emit ${CMAKE_CURRENT_SOURCE_DIR} kernlift_ir_testing ${KERNLIFT_OPENCL_LOADER})
target_include_directories(emit_tests SYSTEM PRIVATE ${KERNLIFT_OPENCL_INCLUDE})

# Oclgrind reports races, divergent barriers and invalid accesses on its own, without failing the program.
# Unoptimised, it sees every access as written. Optimised, it misruns a round's `switch` on a 3-bit integer.
find_program(KERNLIFT_OCLGRIND oclgrind REQUIRED)
add_test(NAME Device.UnderOclgrind
  COMMAND ${KERNLIFT_OCLGRIND} --data-races --uniform-writes --build-options -cl-opt-disable
    $<TARGET_FILE:emit_tests> --gtest_filter=Device.*)
set_tests_properties(Device.UnderOclgrind PROPERTIES
  FAIL_REGULAR_EXPRESSION "data race;divergence;Invalid (read|write|memory);Unaligned;OCLGRIND FATAL")
