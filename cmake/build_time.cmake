# What keeps the build short.

# Most of a file's cost is the templates that it shares with its neighbours, so each layer is compiled
# as one unit. Names that are private to a file must therefore differ within a layer.
option(CMAKE_UNITY_BUILD "Compile each layer as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Cold layers are those in which the demo and the tests spend little time. Unoptimised, they compile in half the time.
set(TROUPE_COLD_FLAGS "" CACHE STRING "Compiler flags for the layers that are marked COLD")

# A precompiled header serves only the optimisation level that it was built with, so there are two.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
foreach(target precompiled precompiled_cold)
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <atomic> <chrono> <coroutine> <deque> <functional> <map> <memory> <mutex> <numeric> <optional>
    <random> <ranges> <set> <string> <unordered_map> <variant> <vector> <fmt/format.h>)
  # With a timestamp in it, ccache would miss whenever the header is built again.
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  # Debian gives an upgraded header an old date, so only its list of packages shows that this one is stale.
  if(EXISTS /var/lib/dpkg/status)
    set_source_files_properties(${PROJECT_BINARY_DIR}/CMakeFiles/${target}.dir/cmake_pch.hxx.cxx
      PROPERTIES OBJECT_DEPENDS /var/lib/dpkg/status)
  endif()
endforeach()
target_compile_options(precompiled_cold PRIVATE ${TROUPE_COLD_FLAGS})

# troupe_compile_quickly(TARGET [COLD])
function(troupe_compile_quickly target)
  if("COLD" IN_LIST ARGN)
    target_compile_options(${target} PRIVATE ${TROUPE_COLD_FLAGS})
    target_precompile_headers(${target} REUSE_FROM precompiled_cold)
  else()
    target_precompile_headers(${target} REUSE_FROM precompiled)
  endif()
endfunction()
