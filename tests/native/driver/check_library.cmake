# Fails unless LIBRARY needs only the C runtime and exports only JNI entry points.
execute_process(COMMAND ${READELF} --dynamic ${LIBRARY} OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\\(NEEDED\\)[^\n]*" needed "${dynamic}")
if(NOT needed MATCHES "libc\\.so")
  message(FATAL_ERROR "Cannot read what ${LIBRARY} needs: ${dynamic}")
endif()
# A sanitizer's runtime is there only in a build that asks for it.
list(FILTER needed EXCLUDE REGEX "\\[(lib(c|m|dl|pthread|rt|[a-z]+san)\\.so|ld-linux)")
if(needed)
  message(FATAL_ERROR "${LIBRARY} needs more than the C runtime: ${needed}")
endif()

execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[^\n]* (Java_|JNI_On)[^\n]*\n" "" others "${symbols}")
if(others OR NOT symbols)
  message(FATAL_ERROR "${LIBRARY} must export JNI entry points alone, not: ${others}")
endif()
