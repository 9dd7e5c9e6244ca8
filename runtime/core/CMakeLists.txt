mppasim_add_library(core PUBLIC mppasim_check mppasim_compiler mppasim_exec mppasim_trace
                                Threads::Threads)
