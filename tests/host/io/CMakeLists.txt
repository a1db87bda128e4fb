belay_add_test(io LIBRARIES belay_io ${CMAKE_DL_LIBS})
