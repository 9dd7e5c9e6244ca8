mppasim_add_library(results PUBLIC mppasim_abi PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(mppasim_results PRIVATE MPPASIM_VERSION="${PROJECT_VERSION}")
