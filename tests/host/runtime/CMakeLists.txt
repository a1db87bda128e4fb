belay_add_test(runtime LIBRARIES belay_runtime)
