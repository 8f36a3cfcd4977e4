# What the compiler and the linker need on each system.
include(CheckCXXSymbolExists)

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

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "On a 32-bit processor, Kernlift needs Clang 16 or later, for 128-bit integers. "
      "`scripts/build linux-arm` builds this library on a 64-bit machine.")
  endif()
  # Otherwise `stat` fails on a file system whose inode numbers have 64 bits.
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

# Makes the shared library TARGET need only the system's C runtime, and export only its JNI entry points.
function(kernlift_stand_alone target)
  if(DEFINED zig_target)
    target_compile_definitions(${target} PRIVATE KERNLIFT_OWN_LIBCXX)
  endif()
  if(WIN32)
    # JNIEXPORT marks what is exported.
    set_target_properties(${target} PROPERTIES PREFIX "")
  elseif(APPLE)
    set(exports ${PROJECT_SOURCE_DIR}/native/jni/exports.txt)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
    target_link_options(${target} PRIVATE LINKER:-exported_symbols_list,${exports} LINKER:-dead_strip)
  else()
    set(exports ${PROJECT_SOURCE_DIR}/native/jni/exports.map)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
    target_link_options(${target} PRIVATE LINKER:--version-script,${exports} LINKER:--gc-sections)
    # A sanitizer's runtime comes from the executable, and needs the shared C++ library.
    if(NOT KERNLIFT_SANITIZE)
      target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
      check_cxx_symbol_exists(__GLIBCXX__ cstdlib KERNLIFT_HAS_LIBSTDCXX)
      if(KERNLIFT_HAS_LIBSTDCXX)
        target_compile_definitions(${target} PRIVATE KERNLIFT_OWN_LIBSTDCXX)
      endif()
    endif()
  endif()
endfunction()
