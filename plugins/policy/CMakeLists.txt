# Debian 12's libjq has no pkg-config file.
find_library(jq_LIBRARY jq REQUIRED)
pkg_check_modules(seccomp REQUIRED libseccomp)
belay_add_bundled_plugin(policy LIBRARIES ${jq_LIBRARY} ${seccomp_LINK_LIBRARIES})
