find_package(ZLIB REQUIRED)

mppasim_add_test(apps_test
  SOURCES aes_test.cpp align_test.cpp app_fixture.cpp filter_test.cpp hmm_test.cpp
          matmul_test.cpp microbench_test.cpp nbody_test.cpp
          opencl2_test.cpp text_input_test.cpp tuning_test.cpp
  LIBRARIES mppasim_apps_common mppasim_model mppasim_test_process nlohmann_json::nlohmann_json
            ZLIB::ZLIB
)
add_dependencies(apps_test aes fir iir hmm align matmul nbody study microbench mppasim mppasim_icd)
target_compile_definitions(apps_test PRIVATE
  PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  DATA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/data"
)
