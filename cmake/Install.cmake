# What `cmake --install` and `cpack` deliver. The parts find each other by relative paths, so the
# folders under the prefix are fixed and the prefix may be moved.

include(CMakePackageConfigHelpers)

set_target_properties(mppasim_icd PROPERTIES EXPORT_NAME icd)
set_target_properties(mppasim_k1 PROPERTIES EXPORT_NAME k1)
set_target_properties(mppasim_k1_select PROPERTIES EXPORT_NAME k1_select)
set_target_properties(mppasim_results_header PROPERTIES EXPORT_NAME results)
install(TARGETS mppasim mppasim_icd mppasim_k1 mppasim_k1_select mppasim_results_header EXPORT mppasim
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS mppasim-cc mppasim_clock mppasim_coolidge_select RUNTIME DESTINATION libexec LIBRARY DESTINATION lib)

install(SCRIPT cmake/InstallIcdFile.cmake)

write_basic_package_version_file(mppasimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT mppasim NAMESPACE mppasim:: FILE mppasimTargets.cmake DESTINATION lib/cmake/mppasim)
install(FILES cmake/mppasimConfig.cmake "${PROJECT_BINARY_DIR}/mppasimConfigVersion.cmake"
        DESTINATION lib/cmake/mppasim)

install(FILES LICENSE README.md DESTINATION share/doc/mppasim)
install(DIRECTORY docs DESTINATION share/doc/mppasim)
install(FILES device_sim/trace/file/schema.sql DESTINATION share/doc/mppasim/device_sim/trace/file)
install(DIRECTORY apps/exercises DESTINATION share/mppasim
        REGEX "/exercises/(output|CMakeLists.txt|\\.gitignore|.*\\.trace)$" EXCLUDE)

set(CPACK_GENERATOR DEB)
# Debian's policy wants an address. Whoever hands the package on should set their own.
if(NOT CPACK_PACKAGE_CONTACT MATCHES "@")
  set(CPACK_PACKAGE_CONTACT "The mppasim project <unset@mppasim.invalid>")
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL runtime and simulator for MPPA-style many-cores")
set(CPACK_PACKAGE_DESCRIPTION [[
Runs unmodified OpenCL programs with correct results, and shows what they would
cost on a many-core with paged global memory. It is independent of Kalray.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The loader loads us, so no file of ours names it. The translator's package has the program's name.
cmake_path(GET SPIRV_TRANSLATOR FILENAME translator_package)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1, ${translator_package}")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb, python3:any")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, make, ocl-icd-opencl-dev, opencl-clhpp-headers")
file(CONFIGURE OUTPUT conffiles CONTENT "/etc/OpenCL/vendors/mppasim.icd\n")
file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/conffiles;${PROJECT_BINARY_DIR}/triggers")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/PrepareDeb.cmake")
set(CPACK_MPPASIM_EMBEDDED_PACKAGES
    libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libcereal-dev
    libclang-common-${LLVM_MAJOR}-dev libcli11-dev libfmt-dev libjs-chart.js libsqlitecpp-dev
    libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# The ICD file needs the final prefix, which CPack otherwise mixes with its staging folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
include(CPack)
