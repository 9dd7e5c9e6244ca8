// What a trace adds to SQLiteCpp: statements that stay prepared, rows that are bound and read as
// lists of variables, and errors that name the file.
#pragma once

#include <SQLiteCpp/Database.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <ranges>
#include <unordered_map>

namespace mppasim::trace {

class TraceError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A row's id. They start at 1, so 0 can stand for none.
using Id = std::int64_t;

/// Not thread-safe. Failures throw TraceError.
class Database {
public:
  enum class Mode : std::uint8_t { Read, Write };

  /// The file must exist.
  Database(std::filesystem::path path, Mode mode);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Statements without parameters or results.
  void execute(const std::string& script) const {
    checked([&] { connection_.exec(script); });
  }
  void run(const char* sql, const auto&... values) const;
  /// The first column of the first row, or 0.
  [[nodiscard]] std::int64_t number(const char* sql, const auto&... values) const;

  /// Closing the database undoes a transaction that wasn't committed.
  void begin() const;
  void commit() const;

private:
  friend class Query;

  template <typename Action>
  std::invoke_result_t<Action> checked(Action action) const try {
    errno = 0;
    return action();
  } catch (const SQLite::Exception& error) {
    fail(error);
  }
  [[noreturn]] void fail(const SQLite::Exception& error) const;
  SQLite::Statement& prepared(const char* sql) const;

  std::filesystem::path path_;
  Mode mode_;
  mutable SQLite::Database connection_;
  mutable std::unordered_map<const char*, SQLite::Statement> statements_;
};

/// One run of a statement. An array stands for its elements, an empty optional for NULL, and an
/// unsigned value for the signed one with the same bits.
class Query {
public:
  /// The statement is compiled once and known by its text's address, so `sql` must be static, and
  /// can't be used again while this query lives.
  Query(const Database& database, const char* sql, const auto&... values)
      : database_(database), statement_(database.prepared(sql)) {
    (bind(values), ...);
  }
  ~Query() { statement_.tryReset(); }
  Query(const Query&) = delete;

  /// Moves to the next row, if there is one, and reads its first columns.
  bool next(auto&... values) {
    column_ = 0;
    if (!database_.checked([&] { return statement_.executeStep(); }))
      return false;
    read(values...);
    return true;
  }
  /// Reads the next columns of the row. NULL gives zero or nothing.
  void read(auto&... values) {
    database_.checked([&] { (readOne(values), ...); });
  }

private:
  template <typename T>
  void bind(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>)
      statement_.bind(++parameter_, std::string(value));
    else if constexpr (std::ranges::range<T>)
      for (const auto& element : value)
        bind(element);
    else if constexpr (requires { value.has_value(); })
      value ? bind(*value) : statement_.bind(++parameter_);
    else
      statement_.bind(++parameter_, static_cast<std::int64_t>(value));
  }

  void readOne(double& value) { value = statement_.getColumn(column_++).getDouble(); }
  void readOne(std::string& text) { text = statement_.getColumn(column_++).getString(); }
  template <typename T>
  void readOne(T& value) {
    if constexpr (std::ranges::range<T>)
      for (auto& element : value)
        readOne(element);
    else if constexpr (requires { value.has_value(); })
      statement_.isColumnNull(column_) ? (++column_, value.reset()) : readOne(value.emplace());
    else
      value = static_cast<T>(statement_.getColumn(column_++).getInt64());
  }

  const Database& database_;
  SQLite::Statement& statement_;
  int parameter_ = 0;
  int column_ = 0;
};

void Database::run(const char* sql, const auto&... values) const {
  Query(*this, sql, values...).next();
}

std::int64_t Database::number(const char* sql, const auto&... values) const {
  std::int64_t result = 0;
  Query(*this, sql, values...).next(result);
  return result;
}

} // namespace mppasim::trace
