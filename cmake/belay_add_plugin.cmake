# belay_add_plugin(NAME SOURCE...) builds libNAME.so from C or C++ sources.
#
# The library exports the entry symbol and nothing else, so two plugins never share a static, and
# a missing symbol fails the link instead of the load.
function(belay_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  if("${ARGN};" MATCHES "\\.(cpp|cc|cxx);")
    if(NOT TARGET belay::sdk)
      message(FATAL_ERROR "${name} has C++ sources. Belay's C++ SDK needs CXX among the project's "
        "languages, and the headers of Boost 1.81 or later (Debian 12: libboost1.81-dev).")
    endif()
    target_link_libraries(${name} PRIVATE belay::sdk)
  else()
    target_link_libraries(${name} PRIVATE belay::abi)
  endif()

  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin_exports.map)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
  if(NOT BELAY_SANITIZE) # Clang leaves a sanitizer's runtime to the program that loads the plugin.
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${name} PROPERTIES
    LINK_DEPENDS ${exports}
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()
