file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mppasim_icd SHARED ${sources})
target_link_libraries(mppasim_icd PRIVATE mppasim_core mppasim_check mppasim_trace)
target_compile_definitions(mppasim_icd PRIVATE MPPASIM_VERSION="${PROJECT_VERSION}")

# The library's threads and exit handler outlive a dlclose, so it is never unloaded.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(mppasim_icd PRIVATE "LINKER:--version-script=${exports}"
                    LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
if(NOT MPPASIM_SANITIZE)
  target_link_options(mppasim_icd PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(mppasim_icd PROPERTIES OUTPUT_NAME mppasim LINK_DEPENDS "${exports}")

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/mppasim.icd" CONTENT "$<TARGET_FILE:mppasim_icd>\n")
mppasim_add_to_prefix(FILES cl_mppasim.h include/CL/cl_mppasim.h)

# For the CMake package.
add_library(mppasim_results_header INTERFACE)
target_include_directories(mppasim_results_header SYSTEM INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(mppasim_results_header INTERFACE OpenCL::OpenCL)
