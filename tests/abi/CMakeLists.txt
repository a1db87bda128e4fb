# Built as a stranger built it: from the frozen header, with nothing of today's SDK.
add_library(v1_fixture MODULE v1/plugin.c)
target_include_directories(v1_fixture PRIVATE v1)
set_target_properties(v1_fixture PROPERTIES
  OUTPUT_NAME v1 LIBRARY_OUTPUT_DIRECTORY ${BELAY_FIXTURE_DIR})

add_library(v1_0_2_fixture MODULE v1_0.2/plugin.c)
target_include_directories(v1_0_2_fixture PRIVATE v1)
set_target_properties(v1_0_2_fixture PROPERTIES
  OUTPUT_NAME v1_0.2 LIBRARY_OUTPUT_DIRECTORY ${BELAY_FIXTURE_DIR})

belay_add_plugin(sdk_v1 v1/sdk_plugin.cpp)
set_target_properties(sdk_v1 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${BELAY_FIXTURE_DIR})

# The integration tier also compiles this against the frozen header, and with clang.
configure_file(layout.c layout.cpp COPYONLY)
add_library(abi_layout OBJECT layout.c ${CMAKE_CURRENT_BINARY_DIR}/layout.cpp)
target_link_libraries(abi_layout PRIVATE belay::abi)

belay_add_test(abi)
add_dependencies(test_abi v1_fixture v1_0_2_fixture sdk_v1 abi_layout)
