cmake_minimum_required(VERSION 3.20)
project(sql LANGUAGES CXX)

find_package(belay CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)

belay_add_plugin(sql plugin.cpp)
target_link_libraries(sql PRIVATE SQLite::SQLite3)
