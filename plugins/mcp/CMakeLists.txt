belay_add_bundled_plugin(mcp)
set_source_files_properties(protocol.cpp PROPERTIES
  COMPILE_DEFINITIONS BELAY_VERSION="${PROJECT_VERSION}")
