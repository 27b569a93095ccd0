# `cpack` makes a Debian package of what `cmake --install` installs.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "Kernelscope")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs and checks GPU and CPU kernels, keeps every run, and compares them.
The CUDA back end uses the CUDA Toolkit where that is installed.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS g++)  # Builds the user's benchmark files.

# Here are the dependencies that no file links by name. DebDepends.cmake adds the others.
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebDepends.cmake)
if(KSCOPE_VIEWER)
  set(CPACK_PACKAGE_NAME kernelscope)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS kernelscope-headless)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-openmp, qt6-qpa-plugins, libqt6svg6")
else()
  set(CPACK_PACKAGE_NAME kernelscope-headless)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS kernelscope)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)
endif()
include(CPack)
