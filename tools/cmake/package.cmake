# What `cmake --install` copies, and the Debian package that `tools/dev package` makes of it.
include(GNUInstallDirs)

install(TARGETS cuvee cuvee-broker)
# Side by side, as the links between them need.
install(DIRECTORY docs scenarios DESTINATION "${CMAKE_INSTALL_DATADIR}/cuvee")
install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DATADIR}/cuvee")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cuvee project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "federating broker for Apache Pinot, with fake clusters and a simulator")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "cuvee-broker stands in for Pinot's multi-cluster broker. cuvee serves fake
Pinot clusters that fail on demand, and runs scenarios of such failures.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The time functions read its files.
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
include(CPack)
