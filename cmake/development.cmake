# Settings that reach every target, and so apply only where sinter is the whole project.

option(BUILD_TESTING "Build the tests and the benchmarks" ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(SINTER_SANITIZE "" CACHE STRING "Clang's sanitizers, as for -fsanitize")
if(SINTER_SANITIZE)
  add_compile_options(-fsanitize=${SINTER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SINTER_SANITIZE})
endif()
if(SINTER_SANITIZE STREQUAL "address,undefined")
  # Python loads the package's extension, which then needs a runtime that is a library.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_link_options(-shared-libsan -Wl,-rpath,${runtimes})
endif()
