mppasim_add_library(results PUBLIC mppasim_abi PRIVATE nlohmann_json::nlohmann_json)
