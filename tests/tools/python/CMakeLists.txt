# Python has no sanitizer, and so can't load a runtime that has one.
if(MPPASIM_SANITIZE)
  return()
endif()

foreach(name debugger guides package)
  add_test(NAME python/${name}
           COMMAND "${TEST_PYTHON}" -B -m pytest -q -p no:cacheprovider
                   "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(python/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT_MODIFICATION
    "MPPASIM=set:${PROJECT_BINARY_DIR};PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;MPPASIM_CACHE=set:${PROJECT_BINARY_DIR}/cache")
endforeach()
