# A release's own examples and benchmarks, on an installed sinter: see test_releases.py.
cmake_minimum_required(VERSION 3.22)
project(release CXX)
find_package(sinter REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(files files.cpp)
target_link_libraries(files PRIVATE sinter::image)

if(RELEASE)
  add_library(sinter ALIAS sinter::sinter)
  function(sinter_warnings)
  endfunction()
  add_subdirectory(${RELEASE}/examples examples)
  add_subdirectory(${RELEASE}/bench bench)
endif()
