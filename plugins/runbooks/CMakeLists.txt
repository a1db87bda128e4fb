find_package(SQLite3 REQUIRED)
belay_add_bundled_plugin(runbooks LIBRARIES SQLite::SQLite3)
