// These pass simulated time, and none of the host's.
#pragma once

__BEGIN_C
unsigned sleep(unsigned);
int usleep(unsigned);
__END_C
