# Built as a stranger built them: from the frozen header, with nothing of today's SDK.
function(belay_add_frozen_plugin name source)
  add_library(${name}_fixture MODULE ${source})
  target_include_directories(${name}_fixture PRIVATE v1)
  set_target_properties(${name}_fixture PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${BELAY_FIXTURE_DIR})
  add_dependencies(test_abi ${name}_fixture)
endfunction()

belay_add_test(abi LIBRARIES belay_served_site)
belay_add_frozen_plugin(v1 v1/plugin.c)
belay_add_frozen_plugin(v1_0.2 v1_0.2/plugin.c)
belay_add_frozen_plugin(v1_0.2_gate v1_0.2/gate_plugin.c)

belay_add_plugin(sdk_v1 v1/sdk_plugin.cpp)
set_target_properties(sdk_v1 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${BELAY_FIXTURE_DIR})

# The integration tier also compiles this against the frozen header, and with clang.
configure_file(layout.c layout.cpp COPYONLY)
add_library(abi_layout OBJECT layout.c ${CMAKE_CURRENT_BINARY_DIR}/layout.cpp)
target_link_libraries(abi_layout PRIVATE belay::abi)

add_dependencies(test_abi sdk_v1 abi_layout)
