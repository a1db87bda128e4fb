# Each NAME_bench.cpp is a program that is built on request and never run as a test.
function(belay_add_benchmark name)
  add_executable(${name}_bench EXCLUDE_FROM_ALL ${name}_bench.cpp)
  target_compile_options(${name}_bench PRIVATE -O2)
  target_link_libraries(${name}_bench PRIVATE ${ARGN})
endfunction()

belay_add_benchmark(redact redact_logic)
belay_add_benchmark(shell_guard shell_guard_logic)
belay_add_benchmark(dispatch belay_plugin)
belay_add_benchmark(policy belay_plugin)
belay_add_benchmark(floor)

belay_add_plugin(many_tools field/many_tools.cpp)
set_target_properties(many_tools PROPERTIES EXCLUDE_FROM_ALL ON)
