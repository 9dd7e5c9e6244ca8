mppasim_add_library(support PUBLIC fmt::fmt PkgConfig::XXHASH)
