// What Coolidge's libraries give to kernels and native functions: PAPI, and a little of the
// cluster's operating system. kernels/native/include declares them.
#include "kernels/builtins/primitives.h"

#pragma clang diagnostic ignored "-Wmissing-prototypes"

static int ask(enum PeQuestion question, long first) {
  return (int)__mppa_ask_pe(question, first, 0);
}

int mppa_cos_get_cluster_id(void) { return ask(UnitNumber, 0); }
int mppa_cos_get_pe_id(void) { return ask(PeNumber, 0); }
uint sleep(uint seconds) { return ask(Sleep, seconds * 1000000000L); }
int usleep(uint microseconds) { return ask(Sleep, microseconds * 1000L); }

long PAPI_get_real_cyc(void) { return __mppa_ask_pe(ClockCycles, 0, 0); }
long PAPI_get_real_nsec(void) { return __mppa_ask_pe(ClockNanoseconds, 0, 0); }
long PAPI_get_real_usec(void) { return PAPI_get_real_nsec() / 1000; }

int PAPI_library_init(int version) { return version; }
int PAPI_num_events(int set) { return ask(CountEvents, set); }
int PAPI_start(int set) { return ask(StartCounting, set); }
int PAPI_reset(int set) { return ask(ResetCounts, set); }
int PAPI_cleanup_eventset(int set) { return ask(RemoveEvents, set); }
int PAPI_add_named_event(int set, constant char* name) {
  return (int)__mppa_ask_pe(AddEvent, set, (long)name);
}

int PAPI_create_eventset(int* set) {
  const int made = ask(CreateEventSet, 0);
  if (made >= 0)
    *set = made;
  return min(made, 0);
}

int PAPI_destroy_eventset(int* set) {
  const int status = ask(DestroyEventSet, *set);
  if (status == 0)
    *set = -1;
  return status;
}

int PAPI_read(int set, long* values) {
  const int count = PAPI_num_events(set);
  for (int i = 0; i < count; ++i)
    values[i] = __mppa_ask_pe(ReadCount, set, i);
  return min(count, 0);
}

int PAPI_stop(int set, long* values) {
  const int status = ask(StopCounting, set);
  return status != 0 || values == NULL ? status : PAPI_read(set, values);
}
