# It wraps PoCL, and plays the faults of Linux's dynamic linker.
if(NOT KERNLIFT_DEVICE_TESTS OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

# FakeDriver.java copies this library under a vendor's name and writes the script that it plays.
add_library(fake_opencl SHARED entry_points.cpp ledger.cpp script.cpp)
target_include_directories(fake_opencl PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(fake_opencl SYSTEM PRIVATE ${KERNLIFT_OPENCL_INCLUDE})
target_compile_options(fake_opencl PRIVATE -O0)
target_link_libraries(fake_opencl PRIVATE ${CMAKE_DL_LIBS})
# Its table must hold its own functions, not the loader's of the same names.
target_link_options(fake_opencl PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)

# A driver that needs a newer runtime than the one that a JVM has loaded already, as conda-forge's Intel
# driver needs a newer libstdc++. It finds the newer one beside itself, and so loads in any other process.
foreach(age IN ITEMS old new)
  add_library(fake_runtime_${age} SHARED link_error/runtime.cpp)
  target_link_options(fake_runtime_${age} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/link_error/${age}.map)
  set_target_properties(fake_runtime_${age} PROPERTIES OUTPUT_NAME fake_runtime LIBRARY_OUTPUT_DIRECTORY ${age})
endforeach()
add_library(fake_demanding SHARED link_error/driver.cpp)
target_link_libraries(fake_demanding PRIVATE fake_runtime_new)
set_target_properties(fake_demanding PROPERTIES LIBRARY_OUTPUT_DIRECTORY new)

add_custom_target(fake_drivers DEPENDS fake_opencl fake_demanding fake_runtime_old)
