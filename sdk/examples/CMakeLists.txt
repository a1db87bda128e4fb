belay_add_plugin(word_count cpp/word_count.cpp)
