belay_add_test(model LIBRARIES belay_agent)
