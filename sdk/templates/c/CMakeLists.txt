cmake_minimum_required(VERSION 3.20)
project(my_plugin LANGUAGES C)

# local.cmake, which git ignores, names the Belay that made this project. It is the last resort.
include(${CMAKE_CURRENT_SOURCE_DIR}/local.cmake OPTIONAL)
find_package(belay CONFIG REQUIRED PATHS ${BELAY_FALLBACK_PREFIX})

belay_add_plugin(plugin plugin.c)
set_target_properties(plugin PROPERTIES OUTPUT_NAME ${PROJECT_NAME})

enable_testing()
add_test(NAME conformance
  COMMAND belay::conformance $<TARGET_FILE:plugin> --cases ${PROJECT_SOURCE_DIR}/cases.json)
