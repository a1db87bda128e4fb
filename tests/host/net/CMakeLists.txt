belay_add_test(net LIBRARIES belay_net ${CMAKE_DL_LIBS})
