# Installs the translator, then builds and runs a project that knows only the installed package.
if(NOT CMAKE_CROSSCOMPILING AND NOT KERNLIFT_SANITIZE)
  set(prefix "${CMAKE_CURRENT_BINARY_DIR}/installed prefix")
  add_test(NAME Install.Copies COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  add_test(NAME Install.GivesTheExecutable COMMAND ${prefix}/bin/kernlift-translate --help)
  add_test(NAME Install.GivesTheLibrary COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/cmake ${CMAKE_CURRENT_BINARY_DIR}/user
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    --test-command user)
  set_tests_properties(Install.Copies PROPERTIES FIXTURES_SETUP installed)
  set_tests_properties(Install.GivesTheExecutable Install.GivesTheLibrary PROPERTIES FIXTURES_REQUIRED installed)
  set_tests_properties(Install.GivesTheExecutable PROPERTIES PASS_REGULAR_EXPRESSION "usage: kernlift-translate")
  set_tests_properties(Install.GivesTheLibrary PROPERTIES PASS_REGULAR_EXPRESSION "KL101.: the class file of a.Gone")
endif()
