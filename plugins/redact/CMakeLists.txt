pkg_check_modules(re2 REQUIRED re2)
belay_add_bundled_plugin(redact LIBRARIES ${re2_LINK_LIBRARIES})
