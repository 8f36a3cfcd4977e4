find_package(Threads REQUIRED)
find_path(KERNLIFT_OPENCL_INCLUDE CL/opencl.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/native/jni/[^/]*$")
add_library(kernlift_native STATIC ${sources})
kernlift_unity_by_folder(kernlift_native)
target_include_directories(kernlift_native SYSTEM PUBLIC ${KERNLIFT_OPENCL_INCLUDE})
# There is no link to OpenCL: driver/dispatch.cpp defines its entry points over a library opened at run time.
target_link_libraries(kernlift_native PUBLIC kernlift_translator Threads::Threads ${CMAKE_DL_LIBS})

# FindJNI insists on libjvm and AWT, which a headless JDK lacks. Only the headers are needed.
find_program(KERNLIFT_JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin REQUIRED)
file(REAL_PATH ${KERNLIFT_JAVAC} javac)
get_filename_component(jdk_bin ${javac} DIRECTORY)
find_path(KERNLIFT_JNI_INCLUDE jni.h HINTS ${jdk_bin}/../include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_path(KERNLIFT_JNI_MD_INCLUDE jni_md.h HINTS ${KERNLIFT_JNI_INCLUDE} PATH_SUFFIXES linux darwin win32
  NO_CMAKE_FIND_ROOT_PATH REQUIRED)

file(GLOB jni_sources CONFIGURE_DEPENDS jni/*.cpp)
add_library(kernlift SHARED ${jni_sources})
kernlift_unity_by_folder(kernlift)
target_include_directories(kernlift SYSTEM PRIVATE ${KERNLIFT_JNI_INCLUDE} ${KERNLIFT_JNI_MD_INCLUDE})
target_link_libraries(kernlift PRIVATE kernlift_native)
# The library needs only the C runtime. It stays mapped when its class loader goes, since drivers outlive that.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/jni/exports.map)
target_link_options(kernlift PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${exports} LINKER:--gc-sections LINKER:-z,nodelete)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(kernlift PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(kernlift PROPERTIES LINK_DEPENDS ${exports})
