#error "mppasim doesn't support OpenMP on the clusters; spread the work over work-items"
