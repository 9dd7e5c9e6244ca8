mppasim_add_library(support PUBLIC fmt::fmt)
