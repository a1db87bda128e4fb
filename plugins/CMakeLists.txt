add_custom_target(belay_plugins)
belay_add_folders()
