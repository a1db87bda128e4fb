belay_add_test(plan)
