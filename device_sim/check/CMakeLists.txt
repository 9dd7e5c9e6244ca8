mppasim_add_library(check PUBLIC mppasim_exec)
# For the same reason as in exec.
target_compile_options(mppasim_check PRIVATE -fno-tree-slp-vectorize)
