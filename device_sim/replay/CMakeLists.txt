mppasim_add_library(replay PUBLIC mppasim_exec)
