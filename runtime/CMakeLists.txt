add_subdirectory(compiler)
add_subdirectory(host_clock)
add_subdirectory(core)
add_subdirectory(api)
