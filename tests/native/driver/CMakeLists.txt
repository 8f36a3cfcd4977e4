kernlift_add_tests(driver ${CMAKE_CURRENT_SOURCE_DIR} kernlift_native)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(signal_taker MODULE library/signal_taker.cpp)
  target_link_libraries(signal_taker PRIVATE ${CMAKE_DL_LIBS})
  # A tail call of dlopen would search as the caller's caller does.
  target_compile_options(signal_taker PRIVATE -O0)
  set_target_properties(signal_taker PROPERTIES BUILD_RPATH $ORIGIN)
  add_library(list_cutter MODULE library/list_cutter.cpp)
  add_dependencies(driver_tests signal_taker list_cutter)
  target_compile_definitions(driver_tests PRIVATE KERNLIFT_SIGNAL_TAKER="$<TARGET_FILE:signal_taker>"
    KERNLIFT_LIST_CUTTER="$<TARGET_FILE:list_cutter>"
    KERNLIFT_IS_SANITIZED=$<BOOL:$<1:${KERNLIFT_SANITIZE}>>)
endif()

if(NOT KERNLIFT_SANITIZE)
  add_test(NAME Library.StandsAlone COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:kernlift>
    -DSYSTEM=${CMAKE_SYSTEM_NAME} -DOBJDUMP=${CMAKE_OBJDUMP} -DNM=${CMAKE_NM}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_library.cmake)
endif()
