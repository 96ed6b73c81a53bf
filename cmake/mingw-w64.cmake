# Cross-compiles for Windows on Debian or Ubuntu, which package none of our dependencies for it. None needs building:
# the headers suit any system, fmt can do without its library, and OpenCL.dll needs only a list of its functions.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

set(root ${CMAKE_BINARY_DIR}/dependencies)
set(CMAKE_FIND_ROOT_PATH ${root})
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_PREFIX_PATH /)

if(NOT EXISTS ${root}/lib/libOpenCL.a)
  file(COPY /usr/include/CL /usr/include/fast_float /usr/include/fmt /usr/include/xxhash.h
       DESTINATION ${root}/include)
  file(WRITE ${root}/lib/cmake/fmt/fmt-config.cmake
       "add_library(fmt::fmt INTERFACE IMPORTED)\n"
       "target_include_directories(fmt::fmt INTERFACE ${root}/include)\n"
       "target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)\n")
  file(WRITE ${root}/lib/cmake/fmt/fmt-config-version.cmake "set(PACKAGE_VERSION_COMPATIBLE TRUE)\n")

  file(STRINGS ${root}/include/CL/cl.h functions REGEX "^cl[A-Za-z0-9]+ ?\\(")
  string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]+" functions "${functions}")
  list(JOIN functions "\n" functions)
  file(WRITE ${root}/OpenCL.def "LIBRARY OpenCL.dll\nEXPORTS\n${functions}\n")
  execute_process(COMMAND x86_64-w64-mingw32-dlltool -d ${root}/OpenCL.def -l ${root}/lib/libOpenCL.a
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
