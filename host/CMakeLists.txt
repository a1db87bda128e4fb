# The layers, from the top. Each links the next and may include any below it.
set(layers cli frontends audit runtime store agent gate model plugin journal manifest schema
           process sandbox net async)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem url)
find_package(CLI11 REQUIRED)
# Only the headers of these two and of OpenSSL: each library is loaded when it is first used.
pkg_check_modules(edit REQUIRED libedit)
pkg_check_modules(pq REQUIRED libpq)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)

# async/asio.cpp holds Asio's compiled half.
add_library(belay_asio INTERFACE)
target_compile_definitions(belay_asio INTERFACE BOOST_ASIO_SEPARATE_COMPILATION)
target_link_libraries(belay_asio INTERFACE Threads::Threads)
belay_add_precompiled_header(belay_host_headers LIBRARIES belay_asio
  HEADERS <utility> <boost/asio/awaitable.hpp> <boost/asio/use_awaitable.hpp>)

set(above "")
foreach(layer IN LISTS layers)
  belay_tree_sources(sources ${layer})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${layer}.checked)
  add_library(belay_${layer} STATIC ${sources} ${stamp})
  set_target_properties(belay_${layer} PROPERTIES LINKER_LANGUAGE CXX)
  target_precompile_headers(belay_${layer} REUSE_FROM belay_host_headers)

  list(JOIN above "|" above_pattern)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${sources} VERBATIM
    COMMENT "Checking the includes of host/${layer}"
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${layer} -DSTAMP=${stamp}
            -DABOVE=${above_pattern} -P ${PROJECT_SOURCE_DIR}/cmake/check_layer.cmake)
  if(above)
    list(GET above -1 parent)
    target_link_libraries(belay_${parent} PUBLIC belay_${layer})
  endif()
  list(APPEND above ${layer})
endforeach()

# It has to be the first to include Asio.
set_source_files_properties(async/asio.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_include_directories(belay_async PUBLIC .)
target_link_libraries(belay_async PUBLIC belay_support belay_asio)
target_link_libraries(belay_net PRIVATE Boost::url ${CMAKE_DL_LIBS})
target_include_directories(belay_net SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
target_link_libraries(belay_sandbox PRIVATE PkgConfig::seccomp)
target_link_libraries(belay_schema PRIVATE PkgConfig::pcre2)
target_link_libraries(belay_plugin PRIVATE Boost::filesystem ${CMAKE_DL_LIBS})
target_link_libraries(belay_store PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(belay_store SYSTEM PRIVATE ${pq_INCLUDE_DIRS})
target_link_libraries(belay_frontends PRIVATE Boost::url)
target_link_libraries(belay_cli PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})
target_include_directories(belay_cli SYSTEM PRIVATE ${edit_INCLUDE_DIRS})
target_compile_definitions(belay_cli PRIVATE BELAY_VERSION="${PROJECT_VERSION}")
target_compile_definitions(belay_runtime PRIVATE BELAY_VERSION="${PROJECT_VERSION}")
belay_embed_text(belay_audit audit/policy_test.schema.json)
belay_embed_text(belay_audit audit/report.css)
belay_embed_text(belay_frontends frontends/http/openapi.json)
belay_embed_text(belay_store store/postgres/schema_1.sql)
belay_embed_text(belay_plugin plugin/answers.json)
belay_embed_text(belay_plugin plugin/stream_request.schema.json)
belay_embed_text(belay_manifest manifest/manifest.schema.json)

add_subdirectory(conformance)
add_subdirectory(deployments)

add_executable(belay cli/main.cpp)
set_target_properties(belay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BELAY_PROGRAM_DIR})
target_link_libraries(belay PRIVATE belay_cli)
