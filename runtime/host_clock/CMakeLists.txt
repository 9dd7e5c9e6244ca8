# It is preloaded into programs of any language, so it must need nothing but the C library.
add_library(mppasim_clock SHARED clocks.cpp timed_waits.cpp)
target_include_directories(mppasim_clock PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(mppasim_clock PRIVATE -fno-exceptions -fno-sanitize=all
                       -ftls-model=initial-exec)
target_link_options(mppasim_clock PRIVATE -nostdlib++ -fno-sanitize=all LINKER:--no-undefined)
set_target_properties(mppasim_clock PROPERTIES OUTPUT_NAME mppasim-clock)
