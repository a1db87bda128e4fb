find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)

belay_folder_sources(sources .)
add_executable(belay-conformance ${sources})
set_target_properties(belay-conformance PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BELAY_PROGRAM_DIR})
target_link_libraries(belay-conformance
  PRIVATE belay_runtime Boost::unit_test_framework ${CMAKE_DL_LIBS})
target_precompile_headers(belay-conformance REUSE_FROM belay_host_headers)
# It spends its time in the plugin, so optimising it would only slow the build.
target_compile_options(belay-conformance PRIVATE $<$<CONFIG:Release>:-Og>)
# At that level g++ 14 reads the header's text in place of its precompiled form.
set_target_properties(belay-conformance PROPERTIES PCH_WARN_INVALID OFF)
