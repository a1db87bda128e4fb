pkg_check_modules(archive REQUIRED libarchive)
belay_add_test(kubernetes LIBRARIES kubernetes_logic ${archive_LINK_LIBRARIES})
