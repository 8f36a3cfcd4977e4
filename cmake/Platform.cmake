# What the compiler and the linker need on each system.
if(MSVC)
  message(FATAL_ERROR "Kernlift needs GCC or Clang, for 128-bit integers. On Windows, use MinGW-w64.")
elseif(WIN32)
  add_compile_definitions(WIN32_LEAN_AND_MEAN NOMINMAX)
  # No DLL of the compiler's is on a user's machine.
  add_link_options(-static)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(-Wa,-mbig-obj)
  endif()
endif()

# Makes the shared library TARGET need only the system's C runtime, and export only its JNI entry points.
function(kernlift_stand_alone target)
  if(WIN32)
    # JNIEXPORT marks what is exported.
    set_target_properties(${target} PROPERTIES PREFIX "")
  elseif(APPLE)
    target_link_options(${target} PRIVATE LINKER:-dead_strip)
    # Zig's linker takes no such list.
    if(CMAKE_HOST_APPLE)
      target_link_options(${target} PRIVATE LINKER:-exported_symbols_list,${PROJECT_SOURCE_DIR}/native/jni/exports.txt)
    endif()
  else()
    set(exports ${PROJECT_SOURCE_DIR}/native/jni/exports.map)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
    # A sanitizer's runtime comes from the executable, and needs the shared C++ library.
    if(NOT KERNLIFT_SANITIZE)
      target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
      target_compile_definitions(${target} PRIVATE KERNLIFT_OWN_LIBSTDCXX)
    endif()
  endif()
endfunction()
