mppasim_add_test(model_test
  SOURCES hierarchy_test.cpp property_test.cpp schedule_test.cpp timing_test.cpp
          wave_requests_test.cpp
  LIBRARIES mppasim_model
)
