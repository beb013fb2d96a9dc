# What `cmake --install` puts under a prefix. scripts/bundle.py adds the libraries that these need.

install(TARGETS hoodlet DESTINATION bin)
install(TARGETS hoodlet_shared EXPORT hoodlet DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/hoodlet DESTINATION include PATTERN unstable EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/hoodlet)

install(EXPORT hoodlet NAMESPACE hoodlet:: FILE hoodlet-config.cmake DESTINATION lib/cmake/hoodlet)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(hoodlet-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/hoodlet-config-version.cmake DESTINATION lib/cmake/hoodlet)

configure_file(cmake/hoodlet.pc.in hoodlet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hoodlet.pc DESTINATION lib/pkgconfig)
