#include "device_sim/support/files.h"
#include "tools/mppasim/report/report_json.h"
#include "tools/mppasim/report/report_text.h"
#include "tools/mppasim/report/views/views.h"
#include "tools/mppasim/subcommands.h"

#include <cstdio>

namespace mppasim::tools {

Ending reportMain(CommandLine& line) {
  namespace fs = std::filesystem;
  fs::path file;
  fs::path html;
  fs::path perfetto;
  fs::path json;
  unsigned top = 10;
  line.positional("FILE", &file, "A trace from `mppasim trace`");
  line.option("--top", "N", &top,
              "How many kernels, lines and pieces of advice to print; 0 for all");
  line.option("--html", "OUT", &html, "Write a page that works offline instead");
  line.option("--perfetto", "OUT", &perfetto, "Write a timeline for Perfetto instead");
  line.option("--json", "OUT", &json, "Write the run's JSON, with lines and advice, instead");
  line.parse();
  requireDistinctFiles({file, html, perfetto, json});

  const trace::TraceFile trace(file);
  const std::vector<Advice> advice = advise(trace);
  if (!html.empty())
    writePage(html, trace, advice);
  if (!perfetto.empty())
    writePerfetto(perfetto, trace);
  if (!json.empty())
    writeReportJson(json, trace, advice);
  if (html.empty() && perfetto.empty() && json.empty())
    std::fputs(reportText(trace, advice, top).c_str(), stdout);
  else if (trace.run().lostLaunches != 0)
    std::fprintf(stderr, "mppasim: %s\n", trace.caveats().front().c_str());
  return {trace.run().lostLaunches == 0 ? 0 : failureStatus};
}

} // namespace mppasim::tools
