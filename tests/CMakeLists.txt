set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)

# Test code is most of the compile time and none of the run time.
add_compile_options(-O0 -U_FORTIFY_SOURCE)

set(BELAY_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Outside test data. The tests that need it are skipped where it is absent.")
set(BELAY_FIXTURE_DIR ${PROJECT_BINARY_DIR}/lib/fixtures)

belay_add_precompiled_header(belay_test_headers HEADERS <boost/test/unit_test.hpp>)

# belay_add_test(NAME [LIBRARIES ...]): the current folder's files as one Boost.Test program.
function(belay_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  belay_folder_sources(sources .)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} belay_test_main)
  target_precompile_headers(test_${name} REUSE_FROM belay_test_headers)
  add_test(NAME ${name} COMMAND test_${name} --report_level=short --color_output=no)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

belay_add_folders()
