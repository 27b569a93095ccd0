// Filters and sorts a large tree in the timer pane, as a user does, until the pane is painted again. The peer
// is QSortFilterProxyModel over the same model, without painting.
// Usage: timers_benchmark [SCOPES [NAMES]]. The flat and bottom-up tables have a row for each name.
// Without NAMES it measures 20,000 names, and then as many as there are scopes.
#include <fmt/format.h>

#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QTreeView>
#include <random>

#include "kscope/base/text.hpp"
#include "ui/timers/timer_model.hpp"
#include "ui/timers/timer_view.hpp"

namespace kscope {
namespace {

/// Ten children to a scope.
Run made_tree(std::size_t size, std::size_t names) {
  std::mt19937 random(1);
  std::vector<std::chrono::nanoseconds> below(size);
  Run run;
  for (std::size_t i = 0; i < size; ++i) {
    Scope scope{.name = fmt::format("aten::operator_{}", i * 7919 % names), .count = 1};
    if (i >= 10) scope.parent = static_cast<ScopeId>(i / 10 - 1);
    run.scopes.add(std::move(scope));
  }
  for (std::size_t i = size; i-- > 0;) {
    Scope& scope = run.scopes[static_cast<ScopeId>(i)];
    const std::chrono::nanoseconds self(random() % 10'000);
    scope.host = {below[i] + self, self};
    if (scope.parent) below[to_index(*scope.parent)] += scope.host->total;
  }
  return run;
}

void print_time(std::string_view what, const std::function<void()>& act) {
  QElapsedTimer timer;
  const std::clock_t start = std::clock();
  timer.start();
  act();
  fmt::print("{:44} {:6} ms, {:6} ms of CPU\n", what, timer.elapsed(),
             (std::clock() - start) * 1000 / CLOCKS_PER_SEC);
}

void time_pane(std::size_t size, std::size_t names) {
  Selection selection;
  TimerView view(selection);
  view.resize(1040, 700);
  view.show();
  auto& tree = *view.findChild<QTreeView*>();
  const auto shown = [&](std::string_view what, const std::function<void()>& act) {
    print_time(what, [&] {
      act();
      while (static_cast<TimerModel*>(tree.model())->rows() == nullptr)
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
      QApplication::processEvents();
      view.repaint();
    });
  };
  auto runs = std::make_shared<std::vector<Run>>();
  runs->push_back(made_tree(size, names));
  fmt::print("{} scopes, {} names (target: filter or sort 1M in under 150 ms)\n", size, names);
  shown("open, in the background", [&] { selection.setRuns(runs, Selection::Landing::newestRun); });
  for (const char* name : {"Top-down", "Bottom-up", "Flat"}) {
    if (auto& box = *view.findChild<QComboBox*>("Arrangement"); box.currentText() != name)
      shown(fmt::format("{}: arrange, in the background", name), [&] { box.setCurrentText(name); });
    for (const char* text : {"a", "_1", "_1234", "absent", ""})
      shown(fmt::format("{}: filter '{}'", name, text), [&] { view.findChild<QLineEdit*>()->setText(text); });
    shown(fmt::format("{}: sort by name", name),
          [&] { tree.sortByColumn(TimerModel::Name, Qt::AscendingOrder); });
    shown(fmt::format("{}: sort by mean", name),
          [&] { tree.sortByColumn(TimerModel::Mean, Qt::DescendingOrder); });
  }
}

void time_peer(std::size_t size, std::size_t names) {
  const auto index = std::make_shared<ScopeIndex>(std::make_shared<Run>(made_tree(size, names)));
  TimerModel model;
  model.setRows(std::make_shared<ScopeRows>(index, Arrangement::top_down), Clock::host);
  QSortFilterProxyModel proxy;
  proxy.setRecursiveFilteringEnabled(true);
  proxy.setSourceModel(&model);
  print_time(fmt::format("Qt's proxy, {} scopes: filter 'absent'", size), [&] {
    proxy.setFilterFixedString("absent");
    static_cast<void>(proxy.rowCount());
  });
}

}  // namespace
}  // namespace kscope

int main(int argc, char** argv) {
  const std::size_t size = kscope::parse_number<std::size_t>(argc > 1 ? argv[1] : "").value_or(1'000'000);
  const std::size_t names = kscope::parse_number<std::size_t>(argc > 2 ? argv[2] : "").value_or(20'000);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  kscope::time_pane(size, names);
  if (argc <= 2) kscope::time_pane(size, size);
  kscope::time_peer(size, names);
}
