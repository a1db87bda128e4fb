# `cpack` in the build folder makes a .deb and a tarball of the installation.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "Belay maintainers" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
  "Belay runs an agent behind a gate: the model proposes, and ordinary code decides.
Tools and hooks are plugins, loaded through a C ABI. This package has the programs,
the bundled plugins and deployments, and the SDK.")
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "bubblewrap, ca-certificates, libarchive13, libedit2, libpq5, libssl3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, make, libboost1.81-dev | libboost-dev (>= 1.81)")

include(CPack)
