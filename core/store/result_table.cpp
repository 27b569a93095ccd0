#include "kscope/store/result_table.hpp"

#include "kscope/base/fail.hpp"
#include "kscope/base/text.hpp"
#include "kscope/store/csv.hpp"
#include "kscope/store/store.hpp"

namespace kscope {
namespace {

using ResultCells = std::vector<std::pair<ResultColumn, Cell>>;

ResultCells result_cells(const Run& run, const CaseResult& result) {
  using enum ResultColumn::Section;
  ResultCells cells;
  const auto fixed = [&](std::string_view title, Cell cell) {
    cells.emplace_back(ResultColumn::fixed(title).value(), std::move(cell));
  };
  for (const Field& one : run.tags) cells.emplace_back(ResultColumn{tag, one.key}, one.value);
  fixed("run", run.id);
  fixed("timestamp", run.timestamp ? Cell(format_timestamp(*run.timestamp)) : Cell());
  fixed("name", result.id.name);
  for (const Field& one : result.id.parameters)
    cells.emplace_back(ResultColumn{parameter, one.key}, one.value);
  fixed("status", to_string(result.status));
  fixed("clock", result.clock == Clock::unknown ? Cell() : Cell(to_string(result.clock)));
  fixed("samples", result.sample_count);
  fixed("time_ns", to_cell(result.time_ns));
  fixed("mean_ns", to_cell(result.mean_ns));
  fixed("min_ns", to_cell(result.min_ns));
  fixed("noise", to_cell(result.noise));
  for (const Measure& one : result.measures) {
    cells.emplace_back(ResultColumn{ResultColumn::Section::measure, one.name, one.unit}, to_cell(one.value));
  }
  return cells;
}

void widen_columns(ResultColumns& columns, std::span<const Run> runs) {
  for (const Run& run : runs) {
    for (const CaseResult& result : run.results) {
      for (const auto& [column, cell] : result_cells(run, result)) columns.include(column);
    }
  }
}

void refuse_to_overwrite_store(const Path& file) {
  if (is_store(file)) fail("this is a store, and would be overwritten; name another file");
}

/// A results file that is to be appended to.
struct ExistingResults {
  ResultColumns columns = ResultColumns::standard();
  std::vector<CsvRow> rows;  // Without the header.

  explicit ExistingResults(const Path& file) {
    if (!std::filesystem::is_regular_file(file)) return;
    refuse_to_overwrite_store(file);
    rows = read_csv(read_file(file).value()).value();
    if (rows.empty()) return;
    const auto header = ResultColumns::from_header(rows.front());
    if (!header) {
      fail_at(rows.front().line, 0,
              "cannot append: this is not the header of comma-separated Kernelscope results "
              "(run, name, status, ...); name a new file");
    }
    columns = *header;
    rows.erase(rows.begin());
    for (CsvRow& row : rows) {
      columns.check_width(row);
      row.cells.resize(columns.all().size());
      require_plain_figures(row);
    }
  }

  /// Rows with decimal points must not join rows with decimal commas.
  void require_plain_figures(const CsvRow& row) const {
    for (std::size_t i = 0; const ResultColumn& column : columns.all()) {
      const std::string& cell = row.cells[i++];
      if (column.section != ResultColumn::Section::figure || column.unit.empty()) continue;
      if (!cell.empty() && !parse_number<double>(cell)) {
        fail_at(row.line, 0,
                "cannot append: {} is '{}', not a plain number with a decimal point; name a new file",
                column.key, printable(cell));
      }
    }
  }
};

Table appended_table(const ExistingResults& old, std::span<const Run> runs) {
  ResultColumns columns = old.columns;
  widen_columns(columns, runs);
  Table table = results_table(runs, columns);
  std::vector<std::vector<Cell>> kept;
  for (const CsvRow& row : old.rows) {
    auto& cells = kept.emplace_back(table.columns.size());
    // Widening keeps the order of the old columns, so each is the next one that matches.
    for (std::size_t from = 0, to = 0; from < row.cells.size(); ++to) {
      if (columns.all()[to] == old.columns.all()[from]) cells[to] = row.cells[from++];
    }
  }
  table.rows.insert(table.rows.begin(), kept.begin(), kept.end());
  return table;
}

}  // namespace

Table results_table(std::span<const Run> runs, ResultColumns columns) {
  widen_columns(columns, runs);
  Table table{.columns = columns.titled()};
  for (const Run& run : runs) {
    for (const CaseResult& result : run.results) {
      auto& row = table.rows.emplace_back(table.columns.size());
      for (auto& [column, cell] : result_cells(run, result)) row[columns.index_of(column)] = std::move(cell);
    }
  }
  return table;
}

Result<> check_results_csv(const Path& file, WriteMode mode) {
  return attempt(file, [&] {
    check_writable(file).check();
    refuse_to_overwrite_store(file);
    if (mode == WriteMode::append) const ExistingResults readable(file);
  });
}

Result<> write_results_csv(const Path& file, std::span<const Run> runs, WriteMode mode) {
  if (mode == WriteMode::replace) return write_export(file, format_table(results_table(runs), Format::csv));
  return attempt(file, [&] {
    const Descriptor lock = lock_file(file).value();
    write_export(file, format_table(appended_table(ExistingResults(file), runs), Format::csv)).check();
  });
}

Result<> write_export(const Path& file, std::string_view text) {
  return attempt(file, [&] {
    refuse_to_overwrite_store(file);
    replace_file(file, text).check();
  });
}

}  // namespace kscope
