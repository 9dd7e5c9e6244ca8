#error "mppasim doesn't support threads on the clusters; spread the work over work-items"
