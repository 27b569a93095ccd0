#include "ui/graph/graph_export.hpp"

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>
#include <cmath>

namespace kscope {

std::string graphFileBytes(const GraphPicture& picture, const GraphInks& inks, const Path& file, Task& task) {
  const QString extension = QString::fromStdString(file.extension()).toLower();
  if (extension != ".svg" && extension != ".png")
    throw Failure({.message = "the name must end in .svg or .png", .file = file});

  const GraphScene& scene = *picture.scene;
  const QFontMetrics metrics(scene.detailFont);
  const QSize drawing = scene.bounds.toAlignedRect().size();
  const QRect legend(0, drawing.height(), std::max(drawing.width(), legendWidth(picture, metrics)),
                     metrics.height() + 10);
  const QRect page(QPoint(), legend.bottomRight());
  const auto paint = [&](QPaintDevice& device, double scale, double partOfTask) {
    QPainter painter(&device);
    painter.scale(scale, scale);
    painter.fillRect(page, inks.base);
    painter.setFont(scene.detailFont);
    paintLegend(painter, picture, legend, inks);
    painter.translate((page.width() - drawing.width()) / 2.0, 0);
    paintScene(painter, picture, scene.bounds, inks, [&](double part) { task.reach(part * partOfTask); });
  };

  QBuffer bytes;
  if (extension == ".svg") {
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setSize(page.size());
    svg.setViewBox(page);
    svg.setResolution(96);  // As in CSS, so that a pixel of the scene is one of the browser.
    paint(svg, 1, 1);
  } else {
    constexpr double longestSide = 32'000;  // QPainter's limit.
    constexpr double mostPixels = 64e6;
    const double scale = std::min({2.0, longestSide / std::max(page.width(), page.height()),
                                   std::sqrt(mostPixels / page.width() / page.height())});
    if (scale < 0.6)
      throw Failure(
          {.message = "This drawing is too large for a legible PNG. Fold some of it, or export SVG."});
    QImage image(page.size() * scale, QImage::Format_RGB32);
    image.fill(inks.base);
    paint(image, scale, 0.4);
    if (!image.save(&bytes, "PNG")) throw Failure({.message = "cannot make the PNG", .file = file});
  }
  return bytes.data().toStdString();
}

}  // namespace kscope
