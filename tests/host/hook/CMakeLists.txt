belay_add_test(hook)
