find_package(Catch2 REQUIRED)
find_package(PNG REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)
find_program(OCLGRIND oclgrind)

function(sinter_test_target kind name)
  cmake_parse_arguments(TEST "" "" "SOURCES;USES" ${ARGN})
  if(kind STREQUAL "program")
    add_executable(${name} ${TEST_SOURCES})
  else()
    add_library(${name} MODULE ${TEST_SOURCES})
  endif()
  target_link_libraries(${name} PRIVATE sinter ${TEST_USES})
  sinter_warnings(${name})
endfunction()

file(GLOB cases CONFIGURE_DEPENDS *_test.cpp)
sinter_test_target(program sinter_tests SOURCES support.cpp faults/each_call.cpp faults/odd_drivers.cpp fuzz/parsers.cpp ${cases}
                   USES sinter_workloads sinter_io_headers sinter_opencl_headers sinter::eigen sinter::image ${CMAKE_DL_LIBS})
target_compile_definitions(sinter_tests PRIVATE SINTER_CATCH_VERSION=${Catch2_VERSION_MAJOR}
                           SINTER_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(sinter_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>) # they build twice as fast
if(Catch2_VERSION_MAJOR GREATER_EQUAL 3)
  target_link_libraries(sinter_tests PRIVATE Catch2::Catch2WithMain)
else()
  target_sources(sinter_tests PRIVATE catch_main.cpp)
  set_source_files_properties(catch_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(sinter_tests PRIVATE Catch2::Catch2)
endif()

if(TARGET sinter::mpi)
  target_sources(sinter_tests PRIVATE mpi/ranks.cpp)
  target_link_libraries(sinter_tests PRIVATE sinter::mpi sinter_ranks_headers)
  sinter_test_target(program mpi_endings SOURCES mpi/endings.cpp USES sinter::mpi)
endif()

function(sinter_test_layer name source)
  add_library(${name} MODULE layers/entry.cpp ${source})
  target_include_directories(${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
  target_compile_features(${name} PRIVATE cxx_std_20)
  sinter_warnings(${name})
endfunction()

if(EXISTS ${OpenCL_INCLUDE_DIR}/CL/cl_layer.h)
  sinter_test_layer(fault_layer faults/layer.cpp)
  find_file(POCL_BUILTINS opencl-c.h PATHS /usr/share/pocl/include NO_DEFAULT_PATH)
  if(POCL_BUILTINS AND NOT SINTER_SANITIZE)
    sinter_test_layer(few_builtins layers/few_builtins.cpp)
    target_compile_definitions(few_builtins PRIVATE POCL_BUILTINS="${POCL_BUILTINS}")
  endif()
endif()

sinter_test_target(program probe SOURCES programs/probe.cpp USES sinter::image)
sinter_test_target(program distances SOURCES programs/distances.cpp)
sinter_test_target(program shows_fault SOURCES programs/shows_fault.cpp)
sinter_test_target(program strain SOURCES programs/strain.cpp USES sinter::image)
sinter_test_target(program ports SOURCES programs/ports.cpp USES sinter_workloads)
sinter_test_target(program exit_with_work SOURCES programs/exit_with_work.cpp)
sinter_test_target(module exit_with_work_module SOURCES programs/exit_with_work.cpp)
set_target_properties(exit_with_work_module PROPERTIES OUTPUT_NAME exit_with_work)

enable_language(C)
sinter_test_target(program c_faults SOURCES faults/under_c.cpp USES sinter::c ${CMAKE_DL_LIBS})
add_executable(c_test c/abi_test.c)
target_link_libraries(c_test PRIVATE sinter::c Threads::Threads)
set_target_properties(c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c_test PRIVATE -Wall -Wextra -Wpedantic -Wconversion $<$<BOOL:${SINTER_WARNINGS_AS_ERRORS}>:-Werror>)
add_test(NAME c COMMAND c_test)

foreach(tag jit api values scaling fusion planning loops opencl)
  add_test(NAME ${tag} COMMAND sinter_tests [${tag}])
endforeach()
foreach(kind gpu cpu)
  add_test(NAME sweep/${kind} COMMAND sinter_sweep ${kind} standardize nearest add_transposed kmeans nbody cumsum)
endforeach()
add_test(NAME devices COMMAND sinter_tests [devices])
set_tests_properties(devices PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread")

set(pytest ${Python_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} numpy/test_*.py programs/test_*.py python/test_*.py)
if(NOT SINTER_BUILD_PYTHON)
  list(FILTER scripts INCLUDE REGEX "^programs/")
endif()
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${script})
  # These work on tiny arrays, with hundreds of kernels that Oclgrind builds ten times as fast as PoCL.
  if(OCLGRIND AND NOT SINTER_SANITIZE AND name MATCHES "^(python/(libraries|package|scripts|standard)|numpy/derivatives)")
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tools/on-driver quickest ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  else()
    add_test(NAME ${name} COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  endif()
endforeach()

# Oclgrind checks every access, and can afford every element type.
function(sinter_oclgrind_test name script)
  if(OCLGRIND AND SINTER_BUILD_PYTHON)
    add_test(NAME oclgrind/${name} COMMAND ${OCLGRIND} --data-races --uniform-writes ${pytest} -s
                                           ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    # It reports a fault in these words, and leaves the exit code alone.
    set_tests_properties(oclgrind/${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: fused;Work-group divergence;FATAL ERROR"
                         ENVIRONMENT SINTER_DEVICE=0)
  endif()
endfunction()
sinter_oclgrind_test(programs numpy/test_programs.py -k gpu --seeds 0:1)
sinter_oclgrind_test(small numpy/test_programs.py -k small --seeds 0:1)
sinter_oclgrind_test(blocks numpy/test_blocks.py -k wholes --seeds 2:12)
sinter_oclgrind_test(library numpy/test_library.py --every-type)
sinter_oclgrind_test(sorts numpy/test_primitives.py -k "gpu and (sorts and not shape0 or scans and shape1)")
sinter_oclgrind_test(histograms numpy/test_primitives.py -k "gpu and (limits1 or limits5)")
sinter_oclgrind_test(products numpy/test_products.py -k "gpu and not left4 and not left5")
sinter_oclgrind_test(panels numpy/test_linalg.py -k "tall or gpu and (cholesky and shape3 or qr and shape0)")
sinter_oclgrind_test(unwritten numpy/test_programs.py -k "gpu or small")
sinter_oclgrind_test(filters programs/test_filters.py -k tiny --every-border)
if(OCLGRIND AND SINTER_BUILD_PYTHON)
  set_property(TEST programs/filters APPEND PROPERTY ENVIRONMENT "PYTEST_ADDOPTS=-k 'not tiny'")
  set_property(TEST numpy/programs APPEND PROPERTY ENVIRONMENT "PYTEST_ADDOPTS=-k 'not small' --seeds 0:1")
  # It follows unwritten values only through unoptimised code, and only in buffers whose number no other has had.
  # There it cannot run what inlining leaves of a function that returns a struct.
  set_property(TEST oclgrind/unwritten APPEND PROPERTY ENVIRONMENT OCLGRIND_UNINITIALIZED=1
               "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable -Dalways_inline=" OCLGRIND_GLOBAL_MEM_SIZE=16000000000)
endif()

# The longest start first, so that no core waits at the end.
get_directory_property(tests TESTS)
set(longest ${tests})
list(FILTER longest INCLUDE REGEX "^(numpy/(linalg|programs|library)|programs/(filters|mpi)|loops|oclgrind/programs)$")
set_tests_properties(${longest} PROPERTIES COST 100)

# These do not fit in CI's half hour.
set(slow ${tests})
list(FILTER slow INCLUDE REGEX "^(programs/(monte_carlo|mpi|opencl|ports)|oclgrind/(filters|library|sorts|unwritten))$")
set_tests_properties(${slow} PROPERTIES LABELS slow)

set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT SINTER_CACHE_DIR= PYTHONPATH=${PROJECT_BINARY_DIR}/bindings/python
             SINTER_TEST_PROGRAMS=${PROJECT_BINARY_DIR} CMAKE_COMMAND=${CMAKE_COMMAND})

# Most of the tests' time is PoCL's building, and a third of that is its first round of optimising. Only the tests of
# exact results keep that round, and those of whole programs, which compute for longer than they build.
set(quickly_built ${tests})
list(FILTER quickly_built EXCLUDE REGEX "^(numpy/(functions|programs|random)|programs/(apps|monte_carlo|ports|process))$")
set_property(TEST ${quickly_built} APPEND PROPERTY ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)

# The tests of users' own programs give PoCL their text as it is.
if(TARGET few_builtins)
  set(generated ${tests})
  list(FILTER generated EXCLUDE REGEX opencl)
  set_property(TEST ${generated} APPEND PROPERTY ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:few_builtins>)
endif()

# A sanitized module needs its runtime to be loaded before Python, whose own leaks are not ours to find.
if(SINTER_SANITIZE MATCHES "address")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(FILTER tests INCLUDE REGEX "^(numpy|python)/")
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${runtime} ASAN_OPTIONS=detect_leaks=0)
endif()
