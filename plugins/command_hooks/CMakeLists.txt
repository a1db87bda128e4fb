pkg_check_modules(pcre2 REQUIRED libpcre2-8)
belay_add_bundled_plugin(command_hooks LIBRARIES ${pcre2_LINK_LIBRARIES})
