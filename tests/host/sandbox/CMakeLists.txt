belay_add_test(sandbox LIBRARIES belay_sandbox)
