belay_add_test(sdk LIBRARIES belay::sdk)
belay_add_folders()
