#include "device_sim/trace/file/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cstring>

namespace mppasim::trace {

/// Another process of the run holds the file only for one command at a time.
constexpr int patienceInMilliseconds = 60'000;

// Even a reader asks to write, so that it can fold in the log that a killed writer left. An
// absolute path can't be taken for a URI.
Database::Database(std::filesystem::path path, Mode mode)
    : path_(std::move(path)), mode_(mode), connection_(checked([&] {
        return SQLite::Database(std::filesystem::absolute(path_).c_str(),
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                patienceInMilliseconds);
      })) {}

void Database::begin() const { run("BEGIN IMMEDIATE"); }
void Database::commit() const { run("COMMIT"); }

SQLite::Statement& Database::prepared(const char* sql) const {
  return checked([&] { return statements_.try_emplace(sql, connection_, sql).first; })->second;
}

void Database::fail(const SQLite::Exception& error) const {
  const int lastError = errno;
  const int status = error.getErrorCode();
  std::string cause = error.what();
  if (status == SQLITE_FULL)
    cause = "the disk is full";
  else if ((status == SQLITE_IOERR || status == SQLITE_CANTOPEN) && lastError != 0)
    cause = lastError == ENOSPC ? "the disk is full" : std::strerror(lastError);
  else if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB ||
           (status == SQLITE_ERROR && mode_ == Mode::Read))
    cause = fmt::format("it is damaged ({})", cause);
  throw TraceError(fmt::format("can't {} the trace '{}': {}",
                               mode_ == Mode::Read ? "read" : "write", path_.string(), cause));
}

} // namespace mppasim::trace
