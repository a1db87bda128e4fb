pkg_check_modules(archive REQUIRED libarchive) # For its headers: it is loaded on first use.
pkg_check_modules(re2 REQUIRED re2)
pkg_check_modules(yaml REQUIRED yaml-cpp)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
belay_add_bundled_plugin(kubernetes LIBRARIES
  ${re2_LINK_LIBRARIES} ${yaml_LINK_LIBRARIES} $<LINK_ONLY:Boost::url> ${CMAKE_DL_LIBS})
belay_embed_text(kubernetes_logic engine/log_signatures.txt)
