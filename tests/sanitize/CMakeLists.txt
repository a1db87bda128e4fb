# Tests run the programs with a clean environment and keep their output, and a worker's exit code
# goes unread. So in a sanitized build each program knows a folder to report to.
add_library(belay_report_folder OBJECT report_folder.c)
target_compile_definitions(belay_report_folder PRIVATE BELAY_BUILD_DIR="${PROJECT_BINARY_DIR}")
if(BELAY_SANITIZE)
  target_link_libraries(belay PRIVATE belay_report_folder)
  target_link_libraries(belay-conformance PRIVATE belay_report_folder)
endif()
