belay_add_test(claude_code)
