mppasim_add_test(model_test SOURCES property_test.cpp timing_test.cpp LIBRARIES mppasim_model)
