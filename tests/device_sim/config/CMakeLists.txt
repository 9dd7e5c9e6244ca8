mppasim_add_test(config_test SOURCES device_file_test.cpp settings_test.cpp LIBRARIES mppasim_config)
target_compile_definitions(config_test PRIVATE DEVICE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/data")
