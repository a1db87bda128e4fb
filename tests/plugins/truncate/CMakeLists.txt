belay_add_test(truncate)
