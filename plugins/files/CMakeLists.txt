# Not the imported target: its -pthread would rule out the precompiled header.
pkg_check_modules(re2 REQUIRED re2)
belay_add_bundled_plugin(files LIBRARIES ${re2_LINK_LIBRARIES})
