belay_add_test(log)
