add_executable(study experiments.cpp main.cpp results.cpp)
target_link_libraries(study PRIVATE mppasim_command)
add_dependencies(study aes fir iir hmm mppasim_icd)
