belay_add_test(audit LIBRARIES belay_agent)
target_sources(test_audit PRIVATE ../model/rig.cpp) # For its recorded replies.
