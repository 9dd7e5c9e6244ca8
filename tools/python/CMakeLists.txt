# The package goes to build/python, and to where Debian's Python looks under a prefix. With its
# metadata beside it, pytest finds the plugin there as it does after `pip install`.

set(folder "${PROJECT_BINARY_DIR}/python")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" mppasim/*.py mppasim/py.typed)
foreach(file IN LISTS files)
  configure_file("${file}" "${folder}/${file}" COPYONLY)
endforeach()

set(metadata "${folder}/mppasim-${PROJECT_VERSION}.dist-info")
file(CONFIGURE OUTPUT "${metadata}/METADATA"
     CONTENT "Metadata-Version: 2.1\nName: mppasim\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT "${metadata}/entry_points.txt"
     CONTENT "[pytest11]\nmppasim.pytest_plugin = mppasim.pytest_plugin\n")

install(DIRECTORY "${folder}/" DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
