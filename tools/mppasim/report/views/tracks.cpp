#include "tools/mppasim/report/views/tracks.h"

#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace mppasim::tools {
namespace {

using trace::Id;

class TrackBuilder {
public:
  explicit TrackBuilder(const trace::TraceFile& trace) : trace_(trace) {
    placeProcesses();
    addCommands();
    addTransfers();
    addUnits();
    addDdrWaits();
  }

  Tracks finish() && {
    for (auto& [number, slices] : queues_)
      addRows({Track::Kind::Queue, 0, fmt::format("Queue {}", number)}, std::move(slices));
    for (auto& [index, board] : boards_) {
      tracks_.boards = index + 1;
      addRows({Track::Kind::Link, index, "Host to device"}, std::move(board.toDevice));
      addRows({Track::Kind::Link, index, "Device to host"}, std::move(board.toHost));
      for (unsigned unit = 0; unit < trace_.run().device.computeUnits; ++unit)
        board.units.try_emplace(unit);
      for (auto& [unit, slices] : board.units)
        addRows({Track::Kind::Unit, index, fmt::format("Unit {}", unit)}, std::move(slices));
      if (!board.ddrWaits.empty())
        addRows({Track::Kind::Ddr, index, "Waiting for the DDR"}, std::move(board.ddrWaits));
    }
    return std::move(tracks_);
  }

private:
  struct Board {
    std::vector<Slice> toDevice;
    std::vector<Slice> toHost;
    std::map<unsigned, std::vector<Slice>> units;
    std::vector<Slice> ddrWaits;
  };

  void placeProcesses() {
    trace::Query ends(
        trace_.database(),
        "SELECT process, max(end_ns) FROM command JOIN queue ON queue.id = command.queue "
        "GROUP BY process ORDER BY process");
    Id process = 0;
    for (Nanoseconds end = 0; ends.next(process, end); tracks_.end += end)
      starts_[process] = tracks_.end;
  }

  void addCommands() {
    trace::Query rows(trace_.database(), R"(
        WITH numbered AS (
          SELECT id, process, board, row_number() OVER (PARTITION BY process ORDER BY id) AS number
          FROM queue)
        SELECT command.id, process, numbered.board, number, type, kernel, command.start_ns,
               command.end_ns, stalled_ns, page_faults,
               (SELECT sum(bytes) FROM transfer WHERE transfer.command = command.id AND NOT migrates)
        FROM command JOIN numbered ON numbered.id = command.queue
        LEFT JOIN launch ON launch.command = command.id AND parent IS NULL)");
    Slice slice;
    Id process = 0;
    unsigned board = 0;
    unsigned queue = 0;
    std::string type;
    Id kernel = 0;
    while (rows.next(slice.command, process, board, queue, type, kernel, slice.interval.start,
                     slice.interval.end, slice.stalled, slice.faults, slice.bytes)) {
      place(slice, process, kernel, type);
      queues_[queue].push_back(slice);
      boards_.try_emplace(board);
    }
  }

  void addTransfers() {
    trace::Query rows(trace_.database(), R"(
        SELECT command.id, process, transfer.board, route = 'to_host',
               iif(migrates, 'migration', type), transfer.start_ns, transfer.end_ns, bytes
        FROM transfer JOIN command ON command.id = transfer.command
        JOIN queue ON queue.id = command.queue WHERE route != 'in_ddr')");
    Slice slice;
    Id process = 0;
    unsigned board = 0;
    bool isToHost = false;
    std::string type;
    while (rows.next(slice.command, process, board, isToHost, type, slice.interval.start,
                     slice.interval.end, slice.bytes)) {
      place(slice, process, 0, type);
      (isToHost ? boards_[board].toHost : boards_[board].toDevice).push_back(slice);
    }
  }

  void addUnits() {
    trace::Query rows(trace_.database(), R"(
        SELECT launch.command, process, launch.board, unit, kernel, launch_unit.start_ns,
               launch_unit.end_ns, cycles, computing_cycles
        FROM launch_unit JOIN launch ON launch.id = launch_unit.launch
        JOIN command ON command.id = launch.command JOIN queue ON queue.id = command.queue)");
    Slice slice;
    Id process = 0;
    unsigned board = 0;
    unsigned unit = 0;
    Id kernel = 0;
    Cycles cycles = 0;
    Cycles computing = 0;
    while (rows.next(slice.command, process, board, unit, kernel, slice.interval.start,
                     slice.interval.end, cycles, computing)) {
      place(slice, process, kernel, "");
      slice.stalled = std::llround(static_cast<double>(slice.interval.length()) *
                                   ratio(cycles - std::min(computing, cycles), cycles));
      boards_[board].units[unit].push_back(slice);
    }
  }

  /// A launch goes on after its last unit while the DDR works off its traffic or its atomics.
  void addDdrWaits() {
    trace::Query rows(trace_.database(), R"(
        SELECT launch.command, process, launch.board, kernel, max(launch_unit.end_ns) AS done,
               launch.end_ns
        FROM launch_unit JOIN launch ON launch.id = launch_unit.launch
        JOIN command ON command.id = launch.command JOIN queue ON queue.id = command.queue
        GROUP BY launch.id HAVING done < launch.end_ns)");
    Slice slice;
    Id process = 0;
    unsigned board = 0;
    Id kernel = 0;
    while (rows.next(slice.command, process, board, kernel, slice.interval.start,
                     slice.interval.end)) {
      place(slice, process, kernel, "");
      slice.stalled = slice.interval.length();
      boards_[board].ddrWaits.push_back(slice);
    }
  }

  /// Shifts the slice by its process's start, and labels it.
  void place(Slice& slice, Id process, Id kernel, const std::string& type) {
    slice.interval.start += starts_[process];
    slice.interval.end += starts_[process];
    const auto [known, isNew] =
        labels_.try_emplace({kernel, kernel == 0 ? type : ""}, tracks_.labels.size());
    if (isNew)
      tracks_.labels.push_back({kernel == 0 ? type : trace_.kernel(kernel).shownName, kernel});
    slice.label = known->second;
  }

  /// Each slice goes to the first row that is free by then.
  void addRows(const Track& empty, std::vector<Slice> slices) {
    std::ranges::sort(slices, {}, [](const Slice& slice) {
      return std::tuple(slice.interval.start, slice.interval.end, slice.command);
    });
    std::vector<Track> rows{empty};
    for (const Slice& slice : slices) {
      auto row = std::ranges::find_if(rows, [&](const Track& track) {
        return track.slices.empty() || track.slices.back().interval.end <= slice.interval.start;
      });
      if (row == rows.end()) {
        row = rows.insert(row, empty);
        row->name += fmt::format(" ({})", rows.size());
      }
      row->slices.push_back(slice);
    }
    std::ranges::move(rows, std::back_inserter(tracks_.rows));
  }

  const trace::TraceFile& trace_;
  Tracks tracks_;
  std::map<Id, Nanoseconds> starts_; ///< By process.
  std::map<std::pair<Id, std::string>, std::size_t> labels_;
  std::map<unsigned, std::vector<Slice>> queues_; ///< By their number within a process.
  std::map<unsigned, Board> boards_;
};

} // namespace

Tracks tracksOf(const trace::TraceFile& trace) { return TrackBuilder(trace).finish(); }

} // namespace mppasim::tools
