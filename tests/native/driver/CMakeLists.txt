kernlift_add_tests(driver ${CMAKE_CURRENT_SOURCE_DIR} kernlift_native)

add_test(NAME Library.StandsAlone COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:kernlift>
  -DREADELF=${CMAKE_READELF} -DNM=${CMAKE_NM} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_library.cmake)
