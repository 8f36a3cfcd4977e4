# Corrects how Zig links. Zig.cmake has CMake read this once the compiler is known.

# Zig builds its own libraries on demand, and says where they are only in the command with which it links.
set(trial ${PROJECT_BINARY_DIR}/trial)
string(RANDOM token)  # A link that Zig has cached prints nothing.
file(WRITE ${trial}.cpp "int trial_${token};")
execute_process(COMMAND $ENV{ZIG} c++ -target ${zig_target} -O2 -g0 -fPIC -shared -v ${trial}.cpp -o ${trial}.out
  ERROR_VARIABLE command COMMAND_ERROR_IS_FATAL ANY)

function(kernlift_find_in_command result pattern)
  if(NOT command MATCHES "${pattern}")
    message(FATAL_ERROR "Zig's command has nothing like ${pattern}:\n${command}")
  endif()
  set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

if(APPLE)
  # Zig's own linker takes no list of exports. It would export libc++'s `operator new`, which macOS shares between all
  # the libraries of a process. So LLD links instead; the environment variable LD64 names its executable.
  kernlift_find_in_command(version "-platform_version (macos [0-9.]+ [0-9.]+)")
  kernlift_find_in_command(abi ".* (/.*/libc\\+\\+abi\\.a)")
  kernlift_find_in_command(standard ".* (/.*/libc\\+\\+\\.a)")
  get_filename_component(stubs $ENV{ZIG}/../../lib/zig/libc/darwin ABSOLUTE)
  set(CMAKE_CXX_LINKER_WRAPPER_FLAG "")
  set(CMAKE_CXX_LINKER_WRAPPER_FLAG_SEP "")
  string(JOIN " " CMAKE_CXX_CREATE_SHARED_LIBRARY
    "\"$ENV{LD64}\" -dylib -arch ${CMAKE_SYSTEM_PROCESSOR} -platform_version ${version} -x -S <LINK_FLAGS>"
    "-install_name @rpath/<TARGET_SONAME> -o <TARGET> <OBJECTS> <LINK_LIBRARIES>"
    "\"${standard}\" \"${abi}\" -L\"${stubs}\" -lSystem")
else()
  # Zig's library of compiler helpers has a plain `memcpy`, `fmod`, `fma` and more, which would take the place of
  # glibc's. A copy offers the helpers alone.
  kernlift_find_in_command(helpers ".* (/.*/libcompiler_rt\\.a)")
  find_program(KERNLIFT_OBJCOPY llvm-objcopy REQUIRED)
  execute_process(COMMAND ${KERNLIFT_OBJCOPY} --wildcard --keep-global-symbol=__* ${helpers} ${trial}-helpers.a
    COMMAND_ERROR_IS_FATAL ANY)
  set(CMAKE_CXX_STANDARD_LIBRARIES "-rtlib=none \"${trial}-helpers.a\"")
endif()
