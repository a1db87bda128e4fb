belay_add_test(sdk)
belay_add_folders()
