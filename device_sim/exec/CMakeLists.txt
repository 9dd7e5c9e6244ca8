mppasim_add_library(exec PUBLIC mppasim_results
                    PRIVATE mppasim_codegen Boost::context Boost::fiber Threads::Threads)

# A fiber's outermost functions never return, which would overflow ThreadSanitizer's record of the
# call stack. Fibers stay on their thread, so it needs to know nothing else about them.
set_source_files_properties(fiber.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

# A wide load of fields that were just stored one by one waits for all earlier stores, and so for
# the kernel's own cache misses.
set_source_files_properties(scheduler.cpp unit.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
