belay_folder_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(belay_test_support STATIC ${sources})
target_include_directories(belay_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(belay_test_support
  PUBLIC belay_support Boost::unit_test_framework Threads::Threads PRIVATE OpenSSL::SSL)
target_compile_definitions(belay_test_support PRIVATE
  BELAY_BUILD_DIR="${PROJECT_BINARY_DIR}"
  BELAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BELAY_SHARED_DIR="${BELAY_SHARED_DIR}")
target_precompile_headers(belay_test_support REUSE_FROM belay_test_headers)

add_library(belay_test_main OBJECT main.cpp)
target_link_libraries(belay_test_main PUBLIC belay_test_support)
