mppasim_add_library(core PUBLIC mppasim_compiler mppasim_exec Threads::Threads)
