# Each layer is a target that sees only its own headers and those of the layers it uses, so a wrong include fails.

function(sinter_warnings target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                           $<$<BOOL:${SINTER_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict) # GCC's bug 105651, in std::string
  endif()
endfunction()

function(sinter_layer name folder)
  cmake_parse_arguments(LAYER "" "" USES ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(sinter_${name} OBJECT ${sources})

  set(headers ${PROJECT_SOURCE_DIR}/${folder})
  if(folder MATCHES "^src/(.*)")
    # These layers are siblings, so each gets an include folder that holds a link to it alone.
    set(headers ${PROJECT_BINARY_DIR}/layers/${name})
    file(MAKE_DIRECTORY ${headers})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${headers}/${CMAKE_MATCH_1} SYMBOLIC RESULT failure)
    if(failure)
      set(headers ${PROJECT_SOURCE_DIR}/src)
    endif()
  endif()

  add_library(sinter_${name}_headers INTERFACE)
  target_include_directories(sinter_${name}_headers INTERFACE ${headers} ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(sinter_${name}_headers INTERFACE cxx_std_20)
  foreach(used IN LISTS LAYER_USES)
    target_link_libraries(sinter_${name}_headers INTERFACE sinter_${used}_headers)
  endforeach()
  target_link_libraries(sinter_${name} PRIVATE sinter_${name}_headers ${sinter_fmt})
  set_target_properties(sinter_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(sinter_${name} PRIVATE -fno-semantic-interposition)
  endif()
  sinter_warnings(sinter_${name})
endfunction()

# A library for users, named sinter::<exported>.
function(sinter_library target exported)
  cmake_parse_arguments(LIBRARY "" "" LAYERS ${ARGN})
  list(TRANSFORM LIBRARY_LAYERS REPLACE ".+" "$<TARGET_OBJECTS:sinter_\\0>")
  add_library(${target} ${LIBRARY_LAYERS})
  add_library(sinter::${exported} ALIAS ${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${exported} LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# A C++ library that was built with another standard library is found, but does not link.
function(sinter_check_links result libraries header call)
  include(CheckCXXSourceCompiles)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_REQUIRED_LIBRARIES ${libraries})
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles("#include <${header}>\nint main() { (void)${call}; }" ${result})
endfunction()

# Gives a layer a library that sinter can do without, and the macro SINTER_HAS_<name>. The packages' own CMake files are
# not used, since Debian's for libzip fails unless its tools are installed.
function(sinter_use_if_found name library header layer otherwise call)
  option(SINTER_USE_${name} "Use lib${library} if it is installed" ON)
  find_library(${name}_LIBRARY ${library})
  find_path(${name}_INCLUDE_DIR ${header})
  if(SINTER_USE_${name} AND ${name}_LIBRARY AND ${name}_INCLUDE_DIR)
    set(CMAKE_REQUIRED_INCLUDES ${${name}_INCLUDE_DIR})
    sinter_check_links(SINTER_${name}_LINKS "${${name}_LIBRARY};OpenCL::OpenCL" ${header} "${call}")
  endif()
  if(SINTER_USE_${name} AND SINTER_${name}_LINKS)
    target_compile_definitions(sinter_${layer} PRIVATE SINTER_HAS_${name})
    target_include_directories(sinter_${layer} SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(sinter PRIVATE ${${name}_LIBRARY})
    set(sinter_private_libraries ${sinter_private_libraries} -l${library} PARENT_SCOPE)
  else()
    message(STATUS "sinter: without lib${library}, ${otherwise}")
  endif()
endfunction()

# Makes the text of some files the value of a variable that `header` declares.
function(sinter_embed target header variable pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(APPEND literals "R\"opencl(${text})opencl\"\n")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/${target}_text.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
       "#include \"@header@\"\n\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\nconstexpr std::string_view sinter::@variable@ =\n@literals@;\n")
  target_sources(${target} PRIVATE ${source})
endfunction()
