#pragma once

#include "ui/graph/graph_colouring.hpp"

class QPainter;

namespace kscope {

/// The theme's colours, taken on the UI thread so that any thread can paint with them.
struct GraphInks {
  GraphInks(const QPalette& palette, const GraphColouring& colouring);

  [[nodiscard]] QColor tint(double strength) const { return blend(base, text, strength); }
  [[nodiscard]] QColor onRamp(double part) const;

  QColor base;
  QColor text;
  QColor accent;
  std::vector<QColor> ramp;
};

/// What stands out, while the rest fades.
struct GraphEmphasis {
  BoxFlags boxes;           ///< By box of the diagram; empty for no emphasis.
  std::vector<bool> wires;  ///< Empty, or by wire of the scene.
  QString caption;
};

/// A scene with all that is laid over it.
struct GraphPicture {
  std::shared_ptr<const GraphScene> scene = std::make_shared<const GraphScene>();
  GraphColouring colouring;
  GraphEmphasis emphasis;
  std::optional<std::size_t> current;  ///< A box of the diagram.
  std::vector<bool> currentWires;
};

/// Below this scale there is no text, and paintOutline does the work.
inline constexpr double smallestLegibleScale = 0.3;

/// Paints what lies within `visible`, which is in the scene's coordinates, through the painter's transform.
void paintScene(QPainter& painter, const GraphPicture& picture, const QRectF& visible, const GraphInks& inks,
                const GraphProgress& reach = {});

/// Plain rectangles and lines, at least a pixel each. The transform need not keep proportions.
void paintOutline(QPainter& painter, const GraphPicture& picture, const QRectF& visible,
                  const GraphInks& inks);

/// Says in one line what the colours and the emphasis mean.
void paintLegend(QPainter& painter, const GraphPicture& picture, const QRect& strip, const GraphInks& inks);

/// What paintLegend needs in order to shorten nothing.
[[nodiscard]] int legendWidth(const GraphPicture& picture, const QFontMetrics& metrics);

}  // namespace kscope
