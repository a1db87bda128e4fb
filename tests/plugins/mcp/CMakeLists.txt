belay_add_test(mcp LIBRARIES mcp_logic)
add_dependencies(test_mcp mcp_plugin probe_fixture)
