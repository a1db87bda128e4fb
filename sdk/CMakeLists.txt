belay_add_sdk(${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/src)

# What the host and the bundled plugins both need. It is no part of the public SDK.
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
belay_tree_sources(support_sources support)
add_library(belay_support STATIC ${support_sources})
target_include_directories(belay_support PUBLIC .)
target_link_libraries(belay_support PUBLIC belay_json fmt::fmt PRIVATE PkgConfig::nettle)
# So that each plugin keeps only the tables that it uses.
target_compile_options(belay_support PRIVATE -fdata-sections)
# In object files of their own, so that only the plugins that hash need Nettle.
set_source_files_properties(support/secrets/sha256.cpp support/fs/git_changes.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

belay_add_precompiled_header(belay_common_headers)
target_precompile_headers(belay_support REUSE_FROM belay_common_headers)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)

  # The templates of `belay new`, so that the compiler and the linters see them.
  belay_add_plugin(c_template templates/c/plugin.c)
  belay_add_plugin(cpp_template templates/cpp/plugin.cpp)
endif()
