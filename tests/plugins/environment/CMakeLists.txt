belay_add_test(environment)
