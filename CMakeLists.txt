cmake_minimum_required(VERSION 3.25)
project(troupe VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# A designated initializer leaves out the fields that keep their defaults, on purpose.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)

troupe_layer(messages USES fmt::fmt)
troupe_layer(actors/runtime USES messages caf)
target_precompile_headers(actors_runtime PRIVATE <caf/all.hpp>)
troupe_layer(actors/rules USES messages OpenSSL::Crypto pcre2)
troupe_layer(actors/common USES actors_runtime actors_rules)
troupe_layer(actors/load_balancer USES actors_common)
troupe_layer(actors/gateway USES actors_load_balancer)
troupe_layer(actors/proxy USES actors_gateway)
troupe_layer(actors/ec2 USES actors_common)

troupe_layer(adapters/system USES messages Boost::headers OpenSSL::Crypto)
troupe_layer(adapters/json USES messages Boost::headers)
troupe_layer(adapters/haproxy USES adapters_system Threads::Threads)
troupe_layer(adapters/http USES adapters_system Boost::url OpenSSL::SSL Threads::Threads)
troupe_layer(adapters/kubernetes USES adapters_http adapters_json yaml-cpp)
troupe_layer(adapters/oci USES adapters_http adapters_json ini)
troupe_layer(adapters/aws USES adapters_http adapters_json pugixml::pugixml)
troupe_layer(adapters/manifests USES adapters_json adapters_system libyaml)
troupe_layer(adapters/telemetry USES adapters_json adapters_system prometheus)
troupe_layer(adapters/terminal USES adapters_http adapters_json)
troupe_layer(config USES messages Boost::headers yaml-cpp)
troupe_layer(adapters/views USES actors_load_balancer adapters_http adapters_json)
troupe_layer(adapters/console USES adapters_views adapters_oci)
troupe_embed_web(adapters_console adapters/console/web)
troupe_layer(adapters/plan USES actors_gateway adapters_views adapters_kubernetes adapters_manifests adapters_oci)
troupe_layer(adapters/takeover USES actors_gateway adapters_kubernetes config)
troupe_layer(adapters/cli USES
  actors_ec2 actors_proxy adapters_aws adapters_console adapters_haproxy adapters_plan adapters_takeover
  adapters_telemetry adapters_terminal config)
target_compile_definitions(adapters_cli PUBLIC TROUPE_VERSION="${PROJECT_VERSION}")

troupe_forbid_includes(messages "boost/|rapidjson/|yaml-cpp/")
troupe_forbid_includes(actors "boost/|rapidjson/|yaml-cpp/")
troupe_forbid_includes(actors/rules "caf/")

add_executable(troupe adapters/cli/main.cpp)
target_link_libraries(troupe PRIVATE adapters_cli CLI11::CLI11)

include(cmake/packaging.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
