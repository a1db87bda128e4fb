# The C ABI: headers only.
add_library(belay_abi INTERFACE)
add_library(belay::abi ALIAS belay_abi)
target_include_directories(belay_abi INTERFACE include)

# Boost.JSON, compiled once and position independent, so that no plugin needs a shared Boost.
add_library(belay_json STATIC src/boost_json.cpp)
target_compile_features(belay_json PUBLIC cxx_std_20)
target_link_libraries(belay_json PUBLIC belay_abi Boost::headers)

# The C++ wrapper.
add_library(belay_sdk STATIC src/call.cpp src/entry.cpp src/http.cpp src/instance.cpp
                             src/process.cpp src/services.cpp)
add_library(belay::sdk ALIAS belay_sdk)
target_link_libraries(belay_sdk PUBLIC belay_json Threads::Threads)

# What the host and the bundled plugins both need. It is no part of the public SDK.
belay_folder_sources(support_sources support)
add_library(belay_support STATIC ${support_sources})
target_include_directories(belay_support PUBLIC .)
target_link_libraries(belay_support PUBLIC belay_json fmt::fmt)

belay_add_precompiled_header(belay_common_headers)
target_precompile_headers(belay_support REUSE_FROM belay_common_headers)

add_subdirectory(examples)
