#include "device_sim/results/run_json.h"
#include "device_sim/support/files.h"
#include "tools/mppasim/report/views/tracks.h"
#include "tools/mppasim/report/views/views.h"

#include <fmt/format.h>

#include <unordered_map>

namespace mppasim::tools {
namespace {

using results::jsonString;

/// The format counts in microseconds.
std::string microseconds(Nanoseconds time) {
  return fmt::format("{}.{:03}", time / 1000, time % 1000);
}

/// The format knows processes and threads. The queues are one "process" and each board is another;
/// a row is a "thread".
class EventWriter {
public:
  EventWriter(const std::filesystem::path& path, const trace::TraceFile& trace)
      : trace_(trace), tracks_(tracksOf(trace)), file_(createFile(path)) {
    for (const SliceLabel& label : tracks_.labels)
      names_.push_back(jsonString(label.text));
  }

  void write() {
    text_ = fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"command":{}}},"traceEvents":[)",
                        jsonString(trace_.run().command));
    nameGroup(queuesGroup, "Command queues");
    for (unsigned board = 0; board < tracks_.boards; ++board)
      nameGroup(groupOf(board), fmt::format("{}, board {}", trace_.run().device.name, board));
    for (std::size_t row = 0; row < tracks_.rows.size(); ++row)
      addRow(tracks_.rows[row], firstRow + row);
    addDependencies();
    file_.write(text_ + "\n]}\n");
  }

private:
  static constexpr unsigned queuesGroup = 1;
  /// Viewers take a thread with its process's number for the main one, and show it first.
  static constexpr std::size_t firstRow = 1000;
  static unsigned groupOf(unsigned board) { return queuesGroup + 1 + board; }

  void add(const std::string& event) {
    constexpr std::size_t bufferSize = 1 << 16;
    text_ += std::exchange(isFirst_, false) ? "\n" : ",\n";
    text_ += event;
    if (text_.size() >= bufferSize)
      file_.write(std::exchange(text_, {}));
  }

  void nameGroup(unsigned group, const std::string& name) {
    add(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", group,
                    jsonString(name)));
  }

  [[nodiscard]] std::string figuresOf(const Track& track, const Slice& slice) const {
    if (track.kind == Track::Kind::Unit || track.kind == Track::Kind::Ddr)
      return fmt::format(R"("stalled_ns":{})", slice.stalled);
    if (tracks_.labels[slice.label].kernel == 0)
      return fmt::format(R"("command":{},"bytes":{})", slice.command, slice.bytes);
    return fmt::format(R"("command":{},"stalled_ns":{},"page_faults":{})", slice.command,
                       slice.stalled, slice.faults);
  }

  void addRow(const Track& track, std::size_t row) {
    const bool isQueue = track.kind == Track::Kind::Queue;
    const std::string place =
        fmt::format(R"("pid":{},"tid":{})", isQueue ? queuesGroup : groupOf(track.board), row);
    add(fmt::format(R"({{"ph":"M","name":"thread_name",{},"args":{{"name":{}}}}})", place,
                    jsonString(track.name)));
    add(fmt::format(R"({{"ph":"M","name":"thread_sort_index",{},"args":{{"sort_index":{}}}}})",
                    place, row));
    for (const Slice& slice : track.slices) {
      add(fmt::format(R"({{"ph":"X","name":{},{},"ts":{},"dur":{},"args":{{{}}}}})",
                      names_[slice.label], place, microseconds(slice.interval.start),
                      microseconds(slice.interval.length()), figuresOf(track, slice)));
      if (isQueue)
        commands_[slice.command] = {row, slice.interval};
    }
  }

  /// An arrow for each entry of a wait list. Its ends belong to the slices that they lie in.
  void addDependencies() {
    trace::Query rows(trace_.database(), "SELECT waits_for, command FROM dependency");
    trace::Id from = 0;
    trace::Id to = 0;
    for (std::size_t arrow = 1; rows.next(from, to); ++arrow) {
      if (!commands_.contains(from) || !commands_.contains(to))
        continue;
      for (const auto& [phase, command] : {std::pair(R"("s")", from), {R"("f","bp":"e")", to}}) {
        const auto& [row, interval] = commands_[command];
        add(fmt::format(
            R"({{"ph":{},"name":"wait list","cat":"event","id":{},"pid":{},"tid":{},"ts":{}}})",
            phase, arrow, queuesGroup, row, microseconds(interval.start + interval.length() / 2)));
      }
    }
  }

  const trace::TraceFile& trace_;
  Tracks tracks_;
  Descriptor file_;
  std::vector<std::string> names_; ///< The labels, as JSON.
  std::unordered_map<trace::Id, std::pair<std::size_t, model::Interval>> commands_;
  std::string text_;
  bool isFirst_ = true;
};

} // namespace

void writePerfetto(const std::filesystem::path& path, const trace::TraceFile& trace) {
  EventWriter(path, trace).write();
}

} // namespace mppasim::tools
