belay_add_folders()
