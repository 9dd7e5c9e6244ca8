mppasim_add_library(model PUBLIC mppasim_config)
# For the same reason as in exec.
set_source_files_properties(outer_memory.cpp unit_clock.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
