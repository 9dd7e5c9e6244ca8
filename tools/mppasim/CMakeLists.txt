find_file(CHART_JS chart.min.js REQUIRED NO_CMAKE_FIND_ROOT_PATH
          PATHS "$ENV{CONDA_PREFIX}/lib/node_modules/chart.js/dist" /usr/share/javascript/chart.js
          DOC "Chart.js 3, which the report's page embeds")

# The report's page, with its style and scripts inside, becomes a string in page.cpp.
set(scripts format widgets tips overview advice bound source timeline pe_map what_if pages
            navigation main)
list(TRANSFORM scripts REPLACE .+ report/views/page/\\0.js)
mppasim_read_files(scripts ${scripts})
mppasim_read_files(chart_js "${CHART_JS}")
mppasim_read_files(style report/views/page/style.css)
mppasim_read_files(page report/views/page/page.html)
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT generated/page.inc CONTENT [[R"page(@page@)page"]] @ONLY)

mppasim_add_library(command_line FOLDERS cli PUBLIC mppasim_config PRIVATE CLI11::CLI11)
# CLI11 is slow to optimise, and runs once.
target_compile_options(mppasim_command_line PRIVATE -O0)

mppasim_add_library(text FOLDERS text plot PUBLIC mppasim_model)

mppasim_add_library(command FOLDERS device fit launch report report/advice report/analysis report/views run sweep
                    PUBLIC mppasim_command_line mppasim_text mppasim_trace_file
                    PRIVATE nlohmann_json::nlohmann_json)

add_executable(mppasim main.cpp)
target_link_libraries(mppasim PRIVATE mppasim_command)
target_compile_definitions(mppasim PRIVATE MPPASIM_VERSION="${PROJECT_VERSION}")

add_subdirectory(manual)
