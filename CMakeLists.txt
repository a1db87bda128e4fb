cmake_minimum_required(VERSION 3.25)
project(belay VERSION 0.1.0 DESCRIPTION "A host for LLM agents" LANGUAGES C CXX)

option(BELAY_BUILD_TESTS "Build the test suites" ${PROJECT_IS_TOP_LEVEL})
option(BELAY_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS headers)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(cmake/belay_add_plugin.cmake)

add_subdirectory(sdk)
add_subdirectory(host)
add_subdirectory(plugins)

if(BELAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
