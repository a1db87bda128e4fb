belay_add_test(support)
