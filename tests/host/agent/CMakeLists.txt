belay_add_test(agent)
