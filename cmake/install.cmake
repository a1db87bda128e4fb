# The installation. Its folders have fixed names, since its parts find each other by relative paths.

# belay_ship(SOURCE DESTINATION) installs a file or folder, and links to it from the same place in
# the build tree, so that the build tree serves `belay new` and find_package() too.
function(belay_ship source destination)
  set(source ${PROJECT_SOURCE_DIR}/${source})
  cmake_path(GET destination PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  if(IS_DIRECTORY ${source})
    install(DIRECTORY ${source}/ DESTINATION ${destination})
  else()
    install(FILES ${source} DESTINATION ${folder})
  endif()
endfunction()

get_target_property(plugins belay_plugins MANUALLY_ADDED_DEPENDENCIES)
install(TARGETS ${plugins} DESTINATION lib/belay/plugins)
install(TARGETS belay belay-conformance DESTINATION bin)
install(PROGRAMS host/cli/kubectl-belay.sh DESTINATION bin RENAME kubectl-belay)
configure_file(host/cli/kubectl-belay.sh bin/kubectl-belay COPYONLY)
install(DIRECTORY host/deployments DESTINATION share/belay PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY docs/ DESTINATION share/doc/belay)
install(FILES README.md DESTINATION share/doc/belay)
install(SCRIPT cmake/install_manual_links.cmake)
install(DIRECTORY sdk/examples DESTINATION share/belay
  REGEX "/examples/CMakeLists.txt$|/(build|target)$" EXCLUDE)
install(FILES host/frontends/http/openapi.json DESTINATION share/belay)
install(FILES LICENSE DESTINATION share/doc/belay RENAME copyright)

belay_ship(host/manifest/manifest.schema.json share/belay/manifest.schema.json)
belay_ship(sdk/include/belay include/belay)
belay_ship(sdk/src share/belay/sdk)
belay_ship(sdk/rust/Cargo.toml share/belay/rust/Cargo.toml)
belay_ship(sdk/rust/src share/belay/rust/src)
belay_ship(sdk/templates share/belay/templates)
foreach(file belay-config.cmake belay_add_plugin.cmake belay_sdk.cmake plugin_exports.map)
  belay_ship(cmake/${file} lib/cmake/belay/${file})
endforeach()

include(CMakePackageConfigHelpers)
set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/belay/belay-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(FILES ${version_file} DESTINATION lib/cmake/belay)

configure_file(cmake/belay.pc.in lib/pkgconfig/belay.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/belay.pc DESTINATION lib/pkgconfig)

install(SCRIPT cmake/install_completions.cmake)
