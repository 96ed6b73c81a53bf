# Only the parsers are built, which takes seconds.
file(GLOB tables ../../src/io/text_*.cpp)
add_library(sinter_parsers OBJECT parsers.cpp ${tables} ../../src/io/npy_header.cpp ../../src/api/einsum_subscripts.cpp
            ../../src/opencl/signature.cpp ../../src/opencl/source.cpp ../../src/runtime/disk_cache.cpp)
sinter_embed(sinter_parsers opencl/source.hpp detail::opencl::group_library ${PROJECT_SOURCE_DIR}/include/sinter/group.cl)
target_link_libraries(sinter_parsers PUBLIC sinter_io_headers sinter_opencl_headers fmt::fmt)

file(GLOB parsers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/corpus corpus/*)
foreach(parser IN LISTS parsers)
  add_executable(fuzz_${parser} main.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE PARSER=${parser})
  target_link_libraries(fuzz_${parser} PRIVATE sinter_parsers sinter_base)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
