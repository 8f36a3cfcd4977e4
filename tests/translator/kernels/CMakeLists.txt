add_library(kernlift_test_kernels STATIC launch_interpreter.cpp nests.cpp problems.cpp random_kernel.cpp random_nest.cpp
  sketch.cpp)
target_link_libraries(kernlift_test_kernels PUBLIC kernlift_translator)
target_compile_options(kernlift_test_kernels PRIVATE -O0)
kernlift_unity_by_folder(kernlift_test_kernels)
