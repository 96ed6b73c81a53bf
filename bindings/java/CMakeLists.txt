# sinter.jar, which carries its native library, and sinter-javadoc.jar.

find_package(Java 17 REQUIRED COMPONENTS Development)
get_filename_component(java_home ${Java_JAVAC_EXECUTABLE} REALPATH)
get_filename_component(java_home ${java_home}/../.. ABSOLUTE)
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)

set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(generated_folder ${CMAKE_CURRENT_BINARY_DIR}/generated/sinter)
set(generated Draws Fft Functions Images Linalg Ndimage Operations)
list(TRANSFORM generated REPLACE ".+" "${generated_folder}/\\0.java")
add_custom_command(OUTPUT ${generated} COMMAND sinter_describe java ${generated_folder} DEPENDS sinter_describe)

add_library(sinter_jni MODULE native/jni.cpp native/resources.cpp native/values.cpp)
sinter_uses_table(sinter_jni)
sinter_exports(sinter_jni ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(sinter_jni SYSTEM PRIVATE ${java_home}/include ${java_home}/include/${system})

file(GLOB sources CONFIGURE_DEPENDS sinter/*.java)
set(javac ${Java_JAVAC_EXECUTABLE} --release 17 -encoding UTF-8 -Xlint:all -Werror)
set(jar ${PROJECT_BINARY_DIR}/sinter.jar)
add_custom_command(
  OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${javac} -d ${classes} ${sources} ${generated}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:sinter_jni> ${classes}/sinter/
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C ${classes} .
  DEPENDS ${sources} ${generated} sinter_jni)
add_custom_target(sinter_jar ALL DEPENDS ${jar})

set(javadoc ${PROJECT_BINARY_DIR}/sinter-javadoc.jar)
add_custom_command(
  OUTPUT ${javadoc}
  COMMAND ${Java_JAVADOC_EXECUTABLE} -quiet -encoding UTF-8 -Xdoclint:all,-missing -Werror -d javadoc ${sources} ${generated}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${javadoc} -C javadoc .
  DEPENDS ${sources} ${jar})
add_custom_target(sinter_javadoc ALL DEPENDS ${javadoc})
add_dependencies(sinter_javadoc sinter_jar)
