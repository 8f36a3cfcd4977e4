kernlift_add_tests(driver ${CMAKE_CURRENT_SOURCE_DIR} kernlift_native)

if(NOT KERNLIFT_SANITIZE)
  add_test(NAME Library.StandsAlone COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:kernlift>
    -DSYSTEM=${CMAKE_SYSTEM_NAME} -DOBJDUMP=${CMAKE_OBJDUMP} -DNM=${CMAKE_NM}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_library.cmake)
endif()
