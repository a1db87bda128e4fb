# What find_package(belay) reads. It gives belay_add_plugin() and these targets:
#
#   belay::abi          The C headers.
#   belay::sdk          The C++ SDK, if the project has C++ and Boost 1.81 or later.
#   belay::belay        The programs, for add_test() and the like.
#   belay::conformance

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(belay_FOUND FALSE)
  set(belay_NOT_FOUND_MESSAGE "Belay's package needs CMake 3.20 or later.")
  return()
endif()
cmake_policy(VERSION 3.20...3.25)

# Resolved first, as /lib may be a link to /usr/lib.
file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR} belay_PREFIX)
cmake_path(SET belay_PREFIX NORMALIZE ${belay_PREFIX}/../../..)

include(${CMAKE_CURRENT_LIST_DIR}/belay_add_plugin.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/belay_sdk.cmake)
belay_add_sdk(${belay_PREFIX}include ${belay_PREFIX}share/belay/sdk)

if(NOT TARGET belay::belay)
  add_executable(belay::belay IMPORTED)
  set_property(TARGET belay::belay PROPERTY IMPORTED_LOCATION ${belay_PREFIX}bin/belay)
  add_executable(belay::conformance IMPORTED)
  set_property(TARGET belay::conformance
    PROPERTY IMPORTED_LOCATION ${belay_PREFIX}bin/belay-conformance)
endif()
