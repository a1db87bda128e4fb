belay_add_test(mcp_server)
