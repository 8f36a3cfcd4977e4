kernlift_add_tests(emit ${CMAKE_CURRENT_SOURCE_DIR} kernlift_ir_testing ${KERNLIFT_OPENCL_LOADER})
target_include_directories(emit_tests SYSTEM PRIVATE ${KERNLIFT_OPENCL_INCLUDE})

# Unoptimised, Oclgrind sees every access as written. Optimised, it misruns a round's `switch` on a 3-bit integer.
kernlift_add_oclgrind_test(Device.UnderOclgrind
  --build-options -cl-opt-disable $<TARGET_FILE:emit_tests> --gtest_filter=Device.*)
