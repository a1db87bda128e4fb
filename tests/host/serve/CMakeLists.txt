belay_add_test(serve LIBRARIES belay_serve)
