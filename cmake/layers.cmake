# troupe_layer(DIRECTORY [COLD] USES TARGET...) makes a library of one directory, named after it with `_`
# for `/`. A layer can include only its own headers and those of the layers that it uses: each sees
# the source tree through a folder that holds a link to that one directory.
function(troupe_layer directory)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  string(REPLACE "/" "_" name ${directory})

  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET directory PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${directory} ${view}/${directory} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${directory}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${view})
  target_link_libraries(${name} PUBLIC ${layer_USES})
  troupe_compile_quickly(${name} ${layer_UNPARSED_ARGUMENTS})
endfunction()

# System headers are visible to every target, so the build checks by text that DIRECTORY includes
# nothing that matches PATTERN.
function(troupe_forbid_includes directory pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${directory}/*.?pp)
  string(REPLACE "/" "_" name ${directory})
  set(stamp ${PROJECT_BINARY_DIR}/layers/${name}.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND sh -c "! grep -nE '^#include <(${pattern})' \"$@\"" grep ${files}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files}
    COMMENT "Checking that ${directory}/ includes none of ${pattern}"
    VERBATIM)
  add_custom_target(check_${name}_includes ALL DEPENDS ${stamp})
endfunction()

# A module is a header and the source file of the same name. No two may include each other, even through others.
function(troupe_forbid_cycles)
  list(TRANSFORM ARGN APPEND "/*.?pp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(stamp ${PROJECT_BINARY_DIR}/layers/cycles.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND cmake/check-cycles.sh ${ARGN}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} cmake/check-cycles.sh
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Checking that no modules include each other")
  add_custom_target(check_cycles ALL DEPENDS ${stamp})
endfunction()

# troupe_embed(TARGET HEADER FUNCTION PATTERN...) compiles files into TARGET, so that the program needs none
# beside it. It defines FUNCTION, which HEADER declares, to give them by name.
function(troupe_embed target header function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake)
  set(output ${PROJECT_BINARY_DIR}/layers/${target}_files.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DHEADER=${header} -DFUNCTION=${function} "-DFILES=${files}" -P ${script}
    DEPENDS ${files} ${script}
    COMMENT "Embedding the files of ${function}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
