belay_add_test(notify LIBRARIES notify_logic)
