# `cmake --install` and `cpack`. Both take the program as it was last built.
include(GNUInstallDirs)

install(TARGETS troupe)
install(FILES LICENSE TYPE DOC)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md SECURITY.md TYPE DOC OPTIONAL)
# Laid out as in the source tree, so that the links between the pages hold.
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY config/samples DESTINATION ${CMAKE_INSTALL_DOCDIR}/config)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Troupe authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Gateway API controller for Oracle Cloud load balancers")
set(CPACK_PACKAGE_DESCRIPTION
    "Troupe watches Gateways and routes in a Kubernetes cluster, and keeps\nOCI load balancers in step with them.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# OCI's certificate is checked against the system's authorities.
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
# Only `troupe fallback` runs it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS haproxy)
include(CPack)
