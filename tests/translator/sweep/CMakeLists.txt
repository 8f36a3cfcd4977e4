add_executable(schedule_sweep EXCLUDE_FROM_ALL main.cpp ../schedule/rig.cpp)
target_link_libraries(schedule_sweep PRIVATE kernlift_test_kernels ${KERNLIFT_OPENCL_LOADER})
target_include_directories(schedule_sweep SYSTEM PRIVATE ${KERNLIFT_OPENCL_INCLUDE})
