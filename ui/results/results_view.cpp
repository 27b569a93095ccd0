#include "ui/results/results_view.hpp"

#include <QLineEdit>
#include <QSplitter>
#include <QTabWidget>

#include "ui/results/metric_page.hpp"
#include "ui/results/roofline_page.hpp"
#include "ui/results/table_pages.hpp"

namespace kscope {

ResultsView::ResultsView(Selection& selection) : Pane("Results") {
  auto* grid = new GridPage(selection);
  auto* pages = new QTabWidget;
  pages->setObjectName("Result pages");
  pages->setAccessibleName("Result pages");
  auto* body = new QSplitter(Qt::Vertical);
  body->setObjectName("results");
  body->setChildrenCollapsible(false);
  body->addWidget(grid);
  body->addWidget(pages);
  body->setSizes({3700, 6300});
  setBody(body);

  QLineEdit* search = addSearch("Filter: gemm m=64 time<2ms");
  search->setAccessibleName("Filter the results");
  search->setFixedWidth(search->maximumWidth() * 8 / 5);
  connect(search, &QLineEdit::textChanged, grid, &GridPage::setFilter);
  const auto addPage = [&](FilteredPage* page, const QString& title) {
    pages->addTab(page, title);
    connect(search, &QLineEdit::textChanged, page, &FilteredPage::setFilter);
  };
  addPage(new MetricPage(selection), "&Plot");
  addPage(new RooflinePage(selection), "&Roofline");
  addPage(new BestPage(selection), "&Best per Problem");
  connect(&selection, &Selection::runChanged, this, [this, &selection] {
    setEmptyReason(
        selection.run()->results.empty()
            ? "This run has no results.\nRun a workload (Ctrl+R), or open a file from CUTLASS, nvbench, "
              "Google Benchmark or Triton, or any CSV file (Ctrl+O)."
            : "");
  });
}

}  // namespace kscope
