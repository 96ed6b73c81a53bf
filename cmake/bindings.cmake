# The table of functions, and the other languages on top of it. Each is one shared object that holds all of sinter,
# unless sinter is itself shared.

sinter_layer(dynamic src/dynamic USES io)
target_include_directories(sinter_dynamic SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
if(TARGET sinter::image)
  target_compile_definitions(sinter_dynamic PRIVATE SINTER_HAS_PICTURES)
  target_link_libraries(sinter_dynamic PRIVATE OpenCL::OpenCL)
endif()
set_target_properties(sinter_dynamic PROPERTIES EXCLUDE_FROM_ALL ON)

function(sinter_uses_table target)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:sinter_dynamic>)
  target_link_libraries(${target} PRIVATE sinter_dynamic_headers sinter $<TARGET_NAME_IF_EXISTS:sinter_image> ${sinter_fmt})
  target_compile_definitions(${target} PRIVATE SINTER_VERSION="${PROJECT_VERSION}")
  sinter_warnings(${target})
endfunction()

# Nothing else is exported, so a process may hold several of these, and other builds of fmt.
function(sinter_exports target map)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map})
  endif()
endfunction()

add_library(sinter_c SHARED bindings/c/abi.cpp bindings/c/values.cpp)
add_library(sinter::c ALIAS sinter_c)
sinter_uses_table(sinter_c)
sinter_exports(sinter_c ${PROJECT_SOURCE_DIR}/bindings/c/exports.map)
target_compile_definitions(sinter_c PRIVATE SINTER_BUILDING_C)
target_include_directories(sinter_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The ABI only grows, so its number is not the library's.
set_target_properties(sinter_c PROPERTIES EXPORT_NAME c SOVERSION 1 VERSION 1.${PROJECT_VERSION} INSTALL_RPATH $ORIGIN)
if(NOT SINTER_INSTALL AND NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(sinter_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
list(APPEND components c)
set(c_requires "")

if(SINTER_BUILD_PYTHON OR SINTER_BUILD_JAVA)
  file(GLOB describers CONFIGURE_DEPENDS bindings/describe/*.cpp)
  add_executable(sinter_describe ${describers})
  sinter_uses_table(sinter_describe)
  target_compile_options(sinter_describe PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endif()
if(SINTER_BUILD_PYTHON)
  add_subdirectory(bindings/python)
endif()
if(SINTER_BUILD_JAVA)
  add_subdirectory(bindings/java)
endif()
