find_package(benchmark REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# The tests count these programs' launches and bytes.
add_library(sinter_workloads STATIC catalogue.cpp workloads.cpp schemes.cpp primitives.cpp algebra.cpp)
target_include_directories(sinter_workloads PUBLIC .)
target_link_libraries(sinter_workloads PUBLIC sinter)
sinter_warnings(sinter_workloads)

foreach(name plans sweep cliffs fusing)
  add_executable(sinter_${name} ${name}.cpp)
  target_link_libraries(sinter_${name} PRIVATE sinter_workloads)
  sinter_warnings(sinter_${name})
endforeach()
target_link_libraries(sinter_sweep PRIVATE sinter_runtime_headers)

# Whole programs, written as users write them: so their own conversions draw no warnings.
file(GLOB programs CONFIGURE_DEPENDS apps/*.cpp)
add_executable(sinter_apps ${programs})
target_link_libraries(sinter_apps PRIVATE sinter)
sinter_warnings(sinter_apps)
target_compile_options(sinter_apps PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-conversion>)

sinter_check_links(SINTER_BENCHMARK_LINKS benchmark::benchmark benchmark/benchmark.h "benchmark::AddCustomContext({}, {})")
if(SINTER_BENCHMARK_LINKS)
  add_executable(sinter_bench main.cpp bare_launch.cpp eigen.cpp picture.cpp user_kernel.cpp)
  target_link_libraries(sinter_bench PRIVATE sinter_workloads sinter::image benchmark::benchmark Eigen3::Eigen OpenCL::OpenCL)
  sinter_warnings(sinter_bench)
else()
  message(STATUS "sinter: Google Benchmark does not link with this standard library, so there is no sinter_bench")
endif()

if(TARGET sinter::mpi)
  add_executable(sinter_scaling scaling.cpp)
  target_link_libraries(sinter_scaling PRIVATE sinter::mpi)
  sinter_warnings(sinter_scaling)
endif()

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native SINTER_HAS_MARCH_NATIVE)
if(SINTER_HAS_MARCH_NATIVE)
  # GCC 12's own AVX-512 headers draw the warning.
  set_source_files_properties(eigen.cpp PROPERTIES COMPILE_OPTIONS
                              "-O3;-march=native;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
endif()
