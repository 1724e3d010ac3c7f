find_package(rapidcheck REQUIRED)
# PCRE2 is the reference that the automata of regular expressions are compared with.
troupe_import(pcre2 pcre2-8)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC caf)

# Builds one program from a folder. Each NAME_test.cpp in it is the suite NAME, and runs as a process
# of its own, because a failed REQUIRE ends the process.
function(troupe_tests folder)
  set(program ${folder}_tests)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${program} ${sources})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE test_main ${ARGN})
  set_target_properties(${program} PROPERTIES UNITY_BUILD_BATCH_SIZE 12
                                              UNITY_BUILD_CODE_BEFORE_INCLUDE "#undef CAF_SUITE")

  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test$" "" suite ${stem})
    add_test(NAME ${folder}/${suite} COMMAND ${program} -n -v 4 -r 900 -s ${suite}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    # CAF reports success when no test matches.
    set_tests_properties(${folder}/${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "tests: +0\n")
  endforeach()
endfunction()

troupe_tests(unit adapters_cli pcre2 rapidcheck)
# These take far longer to compile than to run.
troupe_compile_quickly(unit_tests COLD)
troupe_tests(actors actors_ec2 actors_proxy adapters_console)
target_sources(actors_tests PRIVATE unit/support/evaluator.cpp)
troupe_compile_quickly(actors_tests)
# These drive the real HAProxy, from build/tools or else from PATH.
troupe_tests(haproxy actors_rules adapters_haproxy rapidcheck OpenSSL::SSL)
target_sources(haproxy_tests PRIVATE unit/support/fixtures.cpp unit/support/property.cpp)
troupe_compile_quickly(haproxy_tests COLD)

add_executable(oci-sign tools/oci_sign.cpp)
target_link_libraries(oci-sign PRIVATE adapters_oci)
add_executable(aws-sign tools/aws_sign.cpp)
target_link_libraries(aws-sign PRIVATE adapters_aws)
add_executable(config-schema tools/config_schema.cpp)
target_link_libraries(config-schema PRIVATE adapters_json)
set_target_properties(oci-sign aws-sign config-schema PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME generated_files_are_current COMMAND ${PROJECT_SOURCE_DIR}/scripts/generate.sh ${PROJECT_BINARY_DIR} --check)

# The longest suite starts first, and the others run beside it.
set_tests_properties(actors/simulation PROPERTIES COST 100)
