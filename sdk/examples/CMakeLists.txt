# The integration tier builds the Rust and Go examples.
belay_add_plugin(disk_space c/disk_space.c)
belay_add_plugin(word_count cpp/word_count.cpp)
belay_add_plugin(sql sqlite/cpp/plugin.cpp)
target_link_libraries(sql PRIVATE sqlite3)
