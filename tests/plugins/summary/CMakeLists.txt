belay_add_test(summary)
