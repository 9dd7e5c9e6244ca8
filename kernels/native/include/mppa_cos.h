// The part of the cluster's operating system that the device has.
#pragma once

#include <unistd.h>

__BEGIN_C
int mppa_cos_get_cluster_id(void);
int mppa_cos_get_pe_id(void);
__END_C
