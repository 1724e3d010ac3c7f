find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(RapidJSON REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)

# CAF, inih, jemalloc and libyaml ship no CMake package, and that of prometheus-cpp demands curl, which its
# core does not use.
function(troupe_import name library)
  find_library(${name}_library ${library} REQUIRED)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${${name}_library} Threads::Threads)
endfunction()
troupe_import(caf caf_core)
troupe_import(ini inih)
troupe_import(jemalloc_allocator jemalloc)
troupe_import(libyaml yaml)
troupe_import(prometheus prometheus-cpp-core)

find_program(CCACHE ccache)
if(CCACHE)
  # Without the sloppiness, ccache skips every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
