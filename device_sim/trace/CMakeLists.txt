mppasim_read_files(schema file/schema.sql)
file(CONFIGURE OUTPUT generated/schema.inc CONTENT "R\"sql(@schema@)sql\"" @ONLY)

# The `mppasim` command reads traces without loading LLVM, so the file is a library of its own.
mppasim_add_library(trace_file FOLDERS file PUBLIC mppasim_results SQLiteCpp
                    PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(mppasim_trace_file PRIVATE MPPASIM_VERSION="${PROJECT_VERSION}")

mppasim_add_library(trace FOLDERS record PUBLIC mppasim_trace_file mppasim_replay)
