# In a Release build, compiles the sources of each of TARGET's folders as one file. Most of a file's time goes to the
# standard library's templates, so this is several times faster; file-local names must differ within a folder.
function(kernlift_unity_by_folder target)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Release OR NOT KERNLIFT_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    # support/format.cpp must be the first to include fmt.
    if(NOT folder STREQUAL support)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
  endforeach()
endfunction()
