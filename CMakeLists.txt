cmake_minimum_required(VERSION 3.25)
if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ REQUIRED)
endif()
project(troupe VERSION 0.2.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 20)
  message(FATAL_ERROR "Troupe needs clang 20 or later: g++ 12 frees some temporaries in a co_await expression twice. "
                      "Install it, unset CXX, and configure again with --fresh.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)

add_compile_options(-Wall -Wextra)
# A newer compiler or another processor brings new warnings, which must not stop anyone from building a release.
option(TROUPE_WERROR "Fail on a compiler's warning, unless the build type is one for release" ON)
if(TROUPE_WERROR)
  add_compile_options($<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-Werror>)
endif()
# A designated initializer leaves out the fields that keep their defaults, on purpose.
add_compile_options(-Wno-missing-field-initializers)
add_compile_options(--warning-suppression-mappings=${PROJECT_SOURCE_DIR}/cmake/warning_suppressions.txt)
# The tests run where char is signed. On Arm it is not, unless the compiler is told.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)")
  add_compile_options(-fsigned-char)
endif()

include(cmake/build_time.cmake)
include(cmake/layers.cmake)

troupe_layer(messages USES fmt::fmt)
troupe_layer(actors/runtime USES messages caf)

# The pipeline from routes to OCI. Each stage sees only those before it.
set(earlier_stages messages OpenSSL::Crypto)
foreach(stage core resolve status table observed place compile diff progress edge explain)
  troupe_layer(actors/rules/${stage} USES ${earlier_stages})
  set(earlier_stages actors_rules_${stage})
endforeach()
add_library(actors_rules ALIAS ${earlier_stages})

troupe_layer(actors/common USES actors_runtime actors_rules)
troupe_layer(actors/load_balancer USES actors_common)
troupe_layer(actors/edge COLD USES actors_load_balancer)
troupe_layer(actors/gateway USES actors_edge)
troupe_layer(actors/proxy COLD USES actors_gateway)
troupe_layer(actors/ec2 COLD USES actors_common)

troupe_layer(adapters/system USES messages Boost::headers OpenSSL::Crypto)
troupe_layer(adapters/json USES messages Boost::headers)
# RapidJSON 1.1 has a template that does not compile, and that nothing uses.
target_compile_options(adapters_json PRIVATE -fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20)
set_target_properties(adapters_json PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
troupe_layer(adapters/yaml USES adapters_json adapters_system libyaml)
# RapidJSON 1.1 adds an offset to the null pointer of an empty stack, only to compare the result.
set_property(TARGET adapters_json adapters_yaml APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
troupe_layer(adapters/haproxy COLD USES adapters_system Threads::Threads)
troupe_embed(adapters_haproxy adapters/haproxy/frontends.hpp troupe::haproxy::router_files adapters/haproxy/lua/*.lua)
troupe_layer(adapters/http COLD USES adapters_system Boost::url OpenSSL::SSL Threads::Threads)
troupe_layer(adapters/kubernetes COLD USES adapters_http adapters_yaml)
troupe_layer(adapters/oci COLD USES adapters_http adapters_json ini)
troupe_layer(adapters/aws COLD USES adapters_http adapters_json pugixml::pugixml)
troupe_layer(adapters/manifests COLD USES adapters_yaml)
troupe_embed(adapters_manifests adapters/manifests/openapi.hpp troupe::manifests::crd_schemas helm/schemas/*)
troupe_layer(adapters/telemetry COLD USES adapters_json adapters_system prometheus)
troupe_layer(adapters/terminal COLD USES adapters_http adapters_json)
troupe_layer(config COLD USES adapters_yaml)
troupe_layer(adapters/traffic USES adapters_telemetry config Threads::Threads)
troupe_layer(adapters/views COLD USES actors_edge adapters_http adapters_json)
troupe_layer(adapters/console COLD USES adapters_views adapters_oci)
troupe_embed(adapters_console adapters/console/assets.hpp troupe::console::embedded_files
  adapters/console/web/*.html adapters/console/web/*.css adapters/console/web/*.js adapters/console/web/*.svg)
troupe_layer(adapters/plan COLD USES actors_gateway adapters_views adapters_kubernetes adapters_manifests adapters_oci)
troupe_layer(adapters/takeover COLD USES actors_gateway adapters_kubernetes adapters_manifests config)
troupe_layer(adapters/doctor COLD USES adapters_plan config)
troupe_layer(adapters/probe COLD USES adapters_doctor)
troupe_layer(adapters/cli COLD USES
  actors_ec2 actors_proxy adapters_aws adapters_console adapters_haproxy adapters_probe adapters_takeover
  adapters_telemetry adapters_terminal adapters_traffic config)
target_compile_definitions(adapters_cli PUBLIC TROUPE_VERSION="${PROJECT_VERSION}")

troupe_forbid_includes(messages "boost/|rapidjson/|yaml\\.h")
troupe_forbid_includes(actors "boost/|rapidjson/|yaml\\.h")
troupe_forbid_includes(actors/rules "caf/")
troupe_forbid_cycles(messages actors adapters config)

add_executable(troupe adapters/cli/main.cpp)
target_link_libraries(troupe PRIVATE adapters_cli CLI11::CLI11)
# Among the small objects of thousands of routes, glibc's malloc doubles the CPU of a change. A sanitizer brings its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(troupe PRIVATE jemalloc_allocator)
endif()
troupe_compile_quickly(troupe COLD)

include(cmake/packaging.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
