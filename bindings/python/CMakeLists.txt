# Lays the package out in the build folder, where the tests import it. A wheel takes the rest from this folder.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/sinter)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(sinter_python NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
sinter_uses_table(sinter_python)
sinter_exports(sinter_python ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sinter_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

set(stubs _functions.pyi fft.pyi image.pyi linalg.pyi ndimage.pyi)
list(TRANSFORM stubs PREPEND ${package}/)
add_custom_command(OUTPUT ${stubs} COMMAND sinter_describe python ${package} DEPENDS sinter_describe)
add_custom_target(sinter_stubs ALL DEPENDS ${stubs})

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sinter sinter/*.py sinter/*.pyi sinter/py.typed)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sinter/${module} ${package}/${module} SYMBOLIC)
endforeach()

install(TARGETS sinter_python LIBRARY DESTINATION sinter COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${stubs} DESTINATION sinter COMPONENT python EXCLUDE_FROM_ALL)
