belay_add_test(schema LIBRARIES belay_schema)
