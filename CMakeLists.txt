cmake_minimum_required(VERSION 3.25)
project(belay VERSION 0.2.0 DESCRIPTION "A host for LLM agents" LANGUAGES NONE)

option(BELAY_BUILD_HOST "Build the programs and bundled plugins, not only the SDK"
       ${PROJECT_IS_TOP_LEVEL})
option(BELAY_BUILD_TESTS "Build the test suites" ${PROJECT_IS_TOP_LEVEL})
option(BELAY_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

include(cmake/belay_add_plugin.cmake)
include(cmake/belay_sdk.cmake)
if(NOT BELAY_BUILD_HOST)
  belay_add_sdk(${PROJECT_SOURCE_DIR}/sdk/include ${PROJECT_SOURCE_DIR}/sdk/src)
  return()
endif()

enable_language(C CXX)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS headers)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

include(cmake/toolchain.cmake)
include(cmake/hardening.cmake)
include(cmake/targets.cmake)

add_subdirectory(sdk)
add_subdirectory(host)
add_subdirectory(plugins)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
else()
  add_executable(belay::belay ALIAS belay)
  add_executable(belay::conformance ALIAS belay-conformance)
endif()

if(BELAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
