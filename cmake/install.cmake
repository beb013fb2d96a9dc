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

# Installs what the command prints when it is given the further arguments.
function(hoodlet_install_output folder name)
  list(JOIN ARGN " " arguments)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:hoodlet>\" ${arguments}
                OUTPUT_FILE \"${PROJECT_BINARY_DIR}/printed\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${PROJECT_BINARY_DIR}/printed DESTINATION ${folder} RENAME ${name})
endfunction()

hoodlet_install_output(share/man/man1 hoodlet.1 manual)
hoodlet_install_output(share/bash-completion/completions hoodlet completions bash)
hoodlet_install_output(share/zsh/site-functions _hoodlet completions zsh)
hoodlet_install_output(share/fish/vendor_completions.d hoodlet.fish completions fish)
