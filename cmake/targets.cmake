# The shapes of this tree's own targets. A folder's sources are the files in it.

# The build tree is laid out like an installation, so `belay` finds its parts in one way.
set(BELAY_PROGRAM_DIR ${PROJECT_BINARY_DIR}/bin)
set(BELAY_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/belay/plugins)
set(BELAY_DEPLOYMENT_DIR ${PROJECT_BINARY_DIR}/share/belay/deployments)

function(belay_folder_sources result folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The same, with the files of its subfolders.
function(belay_tree_sources result folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(belay_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# belay_add_precompiled_header(NAME LIBRARIES ... HEADERS ...): for REUSE_FROM.
function(belay_add_precompiled_header name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;HEADERS")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Boost::headers fmt::fmt ${arg_LIBRARIES})
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
    <optional> <stop_token> <boost/json.hpp> <fmt/format.h> ${arg_HEADERS})
endfunction()

# belay_embed_text(TARGET FILE): `#include "FILE.inc"` in TARGET is FILE's text as a string literal.
function(belay_embed_text target file)
  cmake_path(ABSOLUTE_PATH file)
  cmake_path(GET file FILENAME name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded)
  file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# belay_add_bundled_plugin(NAME [LIBRARIES ...]): plugin.cpp binds the plugin to the SDK. The rest
# of the folder is NAME_logic, which tests can link.
function(belay_add_bundled_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  belay_add_plugin(${name}_plugin plugin.cpp)
  set_target_properties(${name}_plugin PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${BELAY_PLUGIN_DIR})
  target_link_libraries(${name}_plugin PRIVATE belay_support ${arg_LIBRARIES})
  target_compile_definitions(${name}_plugin PRIVATE BELAY_VERSION="${PROJECT_VERSION}")
  target_precompile_headers(${name}_plugin REUSE_FROM belay_common_headers)
  add_dependencies(belay_plugins ${name}_plugin)

  belay_tree_sources(sources .)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "/plugin\\.cpp$")
  if(sources)
    add_library(${name}_logic STATIC ${sources})
    target_include_directories(${name}_logic PUBLIC . INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
    target_link_libraries(${name}_logic PUBLIC belay::sdk belay_support ${arg_LIBRARIES})
    target_precompile_headers(${name}_logic REUSE_FROM belay_common_headers)
    target_link_libraries(${name}_plugin PRIVATE ${name}_logic)
  endif()
endfunction()
