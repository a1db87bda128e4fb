belay_add_test(gate LIBRARIES belay_gate)
