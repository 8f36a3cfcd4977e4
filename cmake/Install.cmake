# `cmake --install` gives the translator: a static library with its headers and CMake package, and an executable.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/kernlift)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Kernlift)

set_target_properties(kernlift_translator PROPERTIES EXPORT_NAME translator)
set_target_properties(kernlift-translate PROPERTIES EXPORT_NAME translate)
target_compile_features(kernlift_translator INTERFACE cxx_std_20)
install(TARGETS kernlift_translator kernlift-translate EXPORT Kernlift INCLUDES DESTINATION ${headers})
install(EXPORT Kernlift NAMESPACE Kernlift:: FILE KernliftConfig.cmake DESTINATION ${package})

# The API and what it includes. None of these needs fmt.
install(DIRECTORY translator/api translator/classfile translator/support translator/targets translator/types
  DESTINATION ${headers}/translator
  FILES_MATCHING PATTERN *.h PATTERN format.h EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

write_basic_package_version_file(KernliftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/KernliftConfigVersion.cmake DESTINATION ${package})
