belay_add_test(plugin LIBRARIES belay_plugin)
