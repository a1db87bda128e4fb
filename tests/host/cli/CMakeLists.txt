belay_add_test(cli)
