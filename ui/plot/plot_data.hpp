#pragma once

#include <QColor>
#include <QStringList>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

/// What a Plot draws, as plain values.
namespace kscope {

struct PlotPoint {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  double x = 0;
  double y = 0;       ///< `none` leaves a gap in the line.
  double low = none;  ///< With `high`, the ends of its error bar or band.
  double high = none;
  std::size_t id = 0;  ///< The caller's own, by which the point is picked and highlighted.
};

struct PlotSeries {
  enum class Line : std::uint8_t { none, solid, dashed };
  enum class Spread : std::uint8_t { none, bars, band };

  QString name;                   ///< Named series are in the legend, if there are several.
  std::vector<PlotPoint> points;  ///< In any order.
  Line line = Line::solid;
  bool markers = true;
  Spread spread = Spread::none;
  bool pickable = true;
  std::function<QColor()> ink;  ///< Asked at each change of theme. By default each series has its own.
};

struct PlotAxis {
  /// `log2` has its ticks at powers of two. On `date`, values are seconds since 1970, shown in local time.
  enum class Scale : std::uint8_t { linear, log, log2, date };

  QString title;
  std::string unit;  ///< As for format_quantity.
  Scale scale = Scale::linear;
  QStringList categories;    ///< If any, they name the places 0, 1, 2 and so on.
  bool fromZero = false;     ///< For a linear axis.
  bool slantsToFit = false;  ///< Crowded categories are set at a slant before any goes unnamed.

  [[nodiscard]] bool isLog() const { return scale == Scale::log || scale == Scale::log2; }
};

struct PlotRange {
  double from = 0;
  double to = 1;
  bool operator==(const PlotRange&) const = default;
};

/// A shaded stretch of the x axis.
struct PlotSpan {
  PlotRange range;
  QString text;  ///< For the tool tip.
};

/// A labelled vertical rule. Beyond 30 of them, each is only a tick on the axis.
struct PlotMark {
  double x = 0;
  QString text;
  bool alarming = false;
  std::optional<std::size_t> id;  ///< The caller's own; with one, the mark can be clicked.
  QString tip;                    ///< In place of the text in the tool tip.
};

struct PlotData {
  PlotAxis x;
  PlotAxis y;
  std::vector<PlotSeries> series;
  std::vector<PlotSpan> spans;
  std::vector<PlotMark> marks;
  std::optional<PlotRange> wholeX;                  ///< By default, what the points and marks need.
  std::function<QString(std::size_t id)> describe;  ///< Heads a point's tool tip, in place of its series.
  int leftMargin = 0;  ///< In characters; plots with the same one, if it is wide enough, line up.
};

}  // namespace kscope
