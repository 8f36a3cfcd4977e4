set(KERNLIFT_JAVA_BASE_CLASSES ".*" CACHE STRING "A pattern for the classes of java.base that the tests lift")

set(java_base ${CMAKE_CURRENT_BINARY_DIR}/java.base)
add_custom_command(OUTPUT ${java_base}.extracted VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${java_base}
  COMMAND ${KERNLIFT_JDK}/bin/jimage extract --dir ${CMAKE_CURRENT_BINARY_DIR}
    --include regex:/java.base/${KERNLIFT_JAVA_BASE_CLASSES}[.]class ${KERNLIFT_JDK}/lib/modules
  COMMAND ${CMAKE_COMMAND} -E touch ${java_base}.extracted)
add_custom_target(java_base DEPENDS ${java_base}.extracted)

set(kernlift_test_properties TIMEOUT 240)
kernlift_add_tests(hardening ${CMAKE_CURRENT_SOURCE_DIR} kernlift_translator)
add_dependencies(hardening_tests java_base)
target_compile_definitions(hardening_tests PRIVATE KERNLIFT_JAVA_BASE="${java_base}")

# The fuzzer has its own copy of the stages that it reaches, so that the rest need not be instrumented.
if(KERNLIFT_SANITIZE MATCHES fuzzer)
  set(translator ${PROJECT_SOURCE_DIR}/translator)
  file(GLOB sources CONFIGURE_DEPENDS fuzzer/*.cpp lift_class.cpp ${translator}/classfile/*.cpp ${translator}/ir/*.cpp
    ${translator}/lift/*.cpp ${translator}/support/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/ir/parser\\.cpp$")
  add_executable(class_fuzzer ${sources})
  kernlift_unity_by_folder(class_fuzzer)
  target_include_directories(class_fuzzer PRIVATE $<TARGET_PROPERTY:kernlift_translator,INCLUDE_DIRECTORIES>)
  target_link_options(class_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
