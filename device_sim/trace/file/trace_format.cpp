#include "device_sim/trace/file/trace_format.h"

#include "device_sim/config/device_file.h"
#include "device_sim/model/version.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

namespace mppasim::trace {
namespace {

namespace fs = std::filesystem;

constexpr const char* schema =
#include "schema.inc"
    ;

constexpr std::uint32_t applicationId = 0x4d'50'50'41; // "MPPA"

/// A file that lacks any other table is damaged.
constexpr std::array<std::string_view, 4> laterTables{"program", "kernel_code", "profile_block",
                                                      "experiment"};

/// The start of an SQLite file. It is read by hand, so that SQLite never opens a foreign file.
class FileHeader {
public:
  explicit FileHeader(const fs::path& path) {
    std::error_code error;
    fileSize_ = fs::file_size(path, error);
    if (error == std::errc::not_supported)
      throw TraceError(fmt::format("'{}' can't be a trace: it is no regular file", path.string()));
    std::ifstream file(path, std::ios::binary);
    if (error || !file)
      throw TraceError(fmt::format("can't read the trace '{}': {}", path.string(),
                                   error ? error.message() : std::strerror(errno)));
    file.read(bytes_.data(), std::ssize(bytes_));
  }

  [[nodiscard]] bool isEmpty() const { return fileSize_ == 0; }
  [[nodiscard]] bool isSqlite() const {
    return !isEmpty() && std::string_view("SQLite format 3")
                             .starts_with({bytes_.data(), std::min<std::size_t>(fileSize_, 15)});
  }
  [[nodiscard]] bool isWhole() const { return fileSize_ >= bytes_.size(); }
  [[nodiscard]] bool isTrace() const { return isSqlite() && numberAt(68, 4) == applicationId; }
  [[nodiscard]] std::uint64_t format() const { return numberAt(60, 4); }
  [[nodiscard]] std::uint64_t fileSize() const { return fileSize_; }
  [[nodiscard]] std::uint64_t statedSize() const { return numberAt(16, 2) * numberAt(28, 4); }

private:
  [[nodiscard]] std::uint64_t numberAt(std::size_t offset, std::size_t size) const {
    std::uint64_t number = 0;
    for (std::size_t i = offset; i < offset + size; ++i)
      number = number << 8 | static_cast<unsigned char>(bytes_[i]);
    return number;
  }

  std::array<char, 100> bytes_{};
  std::uint64_t fileSize_ = 0;
};

fs::path beside(const fs::path& path, const char* suffix) { return path.string() + suffix; }

void requireTrace(const fs::path& path, bool mayBeGrowing) {
  const FileHeader header(path);
  const auto refuse = [&](const std::string& reason) {
    throw TraceError(fmt::format("'{}' {}", path.string(), reason));
  };
  if (header.isEmpty())
    refuse("is empty, and so not a trace");
  if (header.isSqlite() && !header.isWhole())
    refuse(fmt::format("is cut off: it has only {} bytes", header.fileSize()));
  if (!header.isTrace())
    refuse(header.isSqlite() ? "is an SQLite database, but not a trace of mppasim's"
                             : "is not a trace; `mppasim trace -o FILE -- COMMAND` records one");
  if (header.format() > traceFormat)
    refuse(fmt::format("is a trace in format {}, and this mppasim reads up to format {}; it "
                       "needs a newer mppasim",
                       header.format(), traceFormat));
  if (header.fileSize() < header.statedSize() && !mayBeGrowing)
    refuse(fmt::format("is cut off: it has {} of its {} bytes", header.fileSize(),
                       header.statedSize()));
}

/// Adds what the schema has gained since the file was written. A reader leaves the file as it is,
/// and gets temporary tables and views that hide the file's own.
void completeSchema(const Database& database, Database::Mode mode) {
  const bool isInPlace = mode == Database::Mode::Write;
  const SQLite::Database latest = [] {
    SQLite::Database inMemory(":memory:", SQLite::OPEN_READWRITE);
    inMemory.exec(schema);
    return inMemory;
  }();
  const auto has = [&](const std::string& table, const std::string& column) {
    return database.number("SELECT count(*) FROM pragma_table_info(?1) WHERE ?2 IN (name, '')",
                           table, column) != 0;
  };
  for (SQLite::Statement tables(latest, "SELECT name, sql FROM sqlite_schema WHERE type = 'table'");
       tables.executeStep();) {
    const std::string table = tables.getColumn(0);
    if (!has(table, "")) {
      if (std::ranges::count(laterTables, table) != 0)
        database.execute(tables.getColumn(1).getString().replace(
            0, std::size("CREATE"), isInPlace ? "CREATE " : "CREATE TEMP "));
      continue;
    }
    std::string added;
    SQLite::Statement columns(latest, "SELECT name, type, dflt_value FROM pragma_table_info(?) "
                                      "WHERE dflt_value NOT NULL");
    for (columns.bind(1, table); columns.executeStep();) {
      const std::string name = columns.getColumn(0);
      const std::string value = columns.getColumn(2);
      if (has(table, name))
        continue;
      added += fmt::format(", {} AS {}", value, name);
      if (isInPlace)
        database.execute(fmt::format("ALTER TABLE {} ADD {} {} DEFAULT {}", table, name,
                                     columns.getColumn(1).getString(), value));
    }
    if (!added.empty() && !isInPlace)
      database.execute(
          fmt::format("CREATE TEMP VIEW {0} AS SELECT *{1} FROM main.{0}", table, added));
  }
}

bool isAbsentOrEmpty(const fs::path& path) {
  std::error_code ignored;
  return !fs::exists(path, ignored) || FileHeader(path).isEmpty();
}

} // namespace

Database startTrace(const fs::path& path, const config::Device& device, std::string_view command,
                    const Budgets& budgets) {
  if (!isAbsentOrEmpty(path))
    requireTrace(path, true);
  else if (!std::ofstream(path, std::ios::app))
    throw TraceError(
        fmt::format("can't write the trace '{}': {}", path.string(), std::strerror(errno)));

  // A commit then survives the death of its process, which is all that a trace needs.
  Database database(path, Database::Mode::Write);
  database.execute("PRAGMA synchronous = OFF; PRAGMA page_size = 2048");
  database.begin();
  if (database.number("PRAGMA application_id") != applicationId) {
    database.execute(schema);
    database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 applicationId, traceFormat));
    database.run("INSERT INTO run (writer, command, device, fault_budget, rows_left, model) "
                 "VALUES (?, ?, ?, ?, ?, ?)",
                 MPPASIM_VERSION, command, idOfDevice(database, device), budgets.faultsPerKernel,
                 budgets.rows, model::version);
  } else {
    completeSchema(database, Database::Mode::Write);
  }
  database.commit();
  database.execute("PRAGMA journal_mode = WAL");
  return database;
}

Database openTrace(const fs::path& path, Database::Mode mode) {
  std::error_code ignored;
  requireTrace(path, fs::exists(beside(path, "-wal"), ignored));
  Database database(path, mode);
  if (mode == Database::Mode::Read)
    completeSchema(database, mode);
  return database;
}

void sealTrace(const Database& database) {
  // A process that outlives the run keeps the log, and folds it in when it closes the file.
  database.execute("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint");
  try {
    database.execute("PRAGMA journal_mode = DELETE");
  } catch (const TraceError&) {
    return;
  }
}

void discardTrace(const fs::path& path) {
  if (!isAbsentOrEmpty(path) && !FileHeader(path).isTrace())
    throw TraceError(
        fmt::format("'{}' exists and is not a trace, so it is not overwritten", path.string()));
  std::error_code error;
  const fs::path file = fs::weakly_canonical(path, error);
  for (const char* suffix : {"", "-wal", "-shm", "-journal"})
    if (fs::remove(beside(file, suffix), error); error && error != std::errc::not_a_directory)
      throw TraceError(
          fmt::format("can't write the trace '{}': {}", path.string(), error.message()));
}

Id idOfDevice(const Database& database, const config::Device& device) {
  const std::string text = config::DeviceFile(device).text();
  database.run("INSERT OR IGNORE INTO device (name, toml) VALUES (?, ?)", device.name, text);
  return database.number("SELECT id FROM device WHERE toml = ?", text);
}

} // namespace mppasim::trace
