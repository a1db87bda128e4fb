belay_add_test(shell_guard LIBRARIES shell_guard_logic)
add_dependencies(test_shell_guard shell_guard_plugin shell_plugin)
# By far the longest under a sanitizer, so it starts first.
set_tests_properties(shell_guard PROPERTIES COST 100)
