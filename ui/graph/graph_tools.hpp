#pragma once

#include <QWidget>

class QAction;

namespace kscope {

class GraphCanvas;

/// The graph's commands: as buttons, as a menu, and as the canvas's keys and context menu.
class GraphTools : public QWidget {
 public:
  explicit GraphTools(GraphCanvas* canvas);

  /// A narrow pane has room only for the zoom buttons and the menu.
  void setWide(bool wide);

  QAction* byTime;
  QAction* byRoofline;
  QAction* byChange;
  QAction* criticalPath;
  QAction* text;
  QAction* otherPass;
  QAction* unfoldAll;
  QAction* foldAll;
  QAction* exportPicture;

 private:
  std::vector<QWidget*> wideOnly_;
};

}  // namespace kscope
