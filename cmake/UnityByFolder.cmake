# In a Release build, compiles TARGET's sources as one file for each folder, such as translator/lower, with all its
# subfolders. Most of a file's time goes to the standard library's templates, so this is several times faster.
# File-local names must differ within such a folder.
function(kernlift_unity_by_folder target)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Release OR NOT KERNLIFT_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    # The transformations are half of the scheduler, and so a file of their own.
    string(REGEX MATCH "^[^/]+/(schedule/transforms|[^/]+)" folder ${path})
    string(MAKE_C_IDENTIFIER ${folder} group)
    # support/format.cpp must be the first to include fmt.
    if(NOT group STREQUAL translator_support)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
