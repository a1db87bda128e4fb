belay_add_test(policy LIBRARIES policy_logic)
