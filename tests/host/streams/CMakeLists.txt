belay_add_test(streams LIBRARIES belay_plugin)
