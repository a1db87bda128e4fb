belay_add_test(files LIBRARIES files_logic)
