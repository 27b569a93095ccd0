#include "ui/graph/graph_canvas.hpp"

#include <QPainter>

#include "ui/graph/graph_minimap.hpp"

namespace kscope {
namespace {

constexpr double stageMargin = 4;

}  // namespace

GraphCanvas::GraphCanvas() : minimap_(new GraphMinimap(picture_, this)) {
  setAccessibleName("Graph drawing");
  setFrameShape(StyledPanel);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(160, 120);
  connect(minimap_, &GraphMinimap::centreWanted, this, [this](QPointF centre) {
    framing_ = Framing::manual;
    lookAt(centre);
  });
}

void GraphCanvas::setScene(std::shared_ptr<const GraphScene> scene, std::optional<std::size_t> held) {
  const auto before = std::exchange(picture_, {.scene = std::move(scene)}).scene;
  const GraphScene& after = *picture_.scene;
  alternatives_.clear();
  minimap_->redraw();
  if (held && before->request.document == after.request.document) {
    framing_ = Framing::manual;
    centre_ += after.shown(*held).rect.topLeft() - before->shown(*held).rect.topLeft();
    // The graph's trunk should not leave the stage when a wide group opens.
    const QRectF place = after.shown(*held).rect;
    if (const double spare = visible().width() - place.width(); spare > 0) {
      const double besideMinimap = minimap_->isHidden() ? 0 : (stage().right() - minimap_->x()) / scale_;
      centre_.rx() +=
          std::max(place.right() + stageMargin + std::min(besideMinimap, spare / 2) - visible().right(), 0.0);
    }
    return lookAt(centre_);
  }
  if (before->bounds != after.bounds) framing_ = Framing::legible;
  reframe();
}

void GraphCanvas::setColouring(GraphColouring colouring) {
  picture_.colouring = std::move(colouring);
  minimap_->redraw();
  update();
}

void GraphCanvas::setEmphasis(GraphEmphasis emphasis) {
  picture_.emphasis = std::move(emphasis);
  minimap_->redraw();
  update();
}

void GraphCanvas::setCurrent(std::optional<std::size_t> box) {
  picture_.current = box;
  picture_.currentWires.assign(scene().wires.size(), false);
  setAccessibleDescription(box ? scene().request.document->describe(*box) : QString());
  update();
  if (!box) return;
  const std::size_t first = scene().shown(*box).id;
  const auto inside = [&, end = scene().diagram().boxes[first].end](std::size_t shown) {
    return scene().folded.boxes[shown] >= first && scene().folded.boxes[shown] < end;
  };
  for (std::size_t edge = 0; const NestedEdge& ends : scene().folded.edges) {
    if (inside(ends.from) != inside(ends.to)) scene().trace(edge, picture_.currentWires);
    ++edge;
  }
  revealCurrent();
}

std::optional<NodeId> GraphCanvas::highlighted() const {
  return picture_.current ? scene().diagram().boxes[*picture_.current].node : std::nullopt;
}

QRectF GraphCanvas::placeOf(NodeId node) const {
  const GraphScene::Box* box = scene().boxOf(node);
  return box == nullptr ? QRectF() : placeOf(*box);
}

QRectF GraphCanvas::placeOf(const GraphScene::Box& box) const { return camera().mapRect(box.face); }

void GraphCanvas::fit() {
  framing_ = Framing::whole;
  reframe();
}

void GraphCanvas::zoomBy(double factor) {
  const bool inSight = picture_.current && visible().contains(scene().shown(*picture_.current).face);
  zoomAt((inSight ? placeOf(scene().shown(*picture_.current)) : QRectF(stage())).center(), factor);
}

void GraphCanvas::panBy(QPointF pixels) {
  framing_ = Framing::manual;
  lookAt(centre_ - pixels / scale_);
}

QRect GraphCanvas::stage() const { return contentsRect().adjusted(0, 0, 0, -fontMetrics().height() - 10); }

QTransform GraphCanvas::camera() const {
  const QPointF origin = QRectF(stage()).center() - centre_ * scale_;
  return {scale_, 0, 0, scale_, origin.x(), origin.y()};
}

QRectF GraphCanvas::visible() const {
  QRectF area({}, QSizeF(stage().size()) / scale_);
  area.moveCenter(centre_);
  return area;
}

double GraphCanvas::fittingScale() const {
  constexpr double largest = 1.25;
  const QRectF bounds = scene().bounds;
  if (bounds.isEmpty()) return 1;
  const auto along = [](int room, double needed) { return std::max(room - 2 * stageMargin, 1.0) / needed; };
  return std::min(
      {along(stage().width(), bounds.width()), along(stage().height(), bounds.height()), largest});
}

void GraphCanvas::reframe() {
  if (framing_ == Framing::manual) return lookAt(centre_);
  scale_ = fittingScale();
  QPointF centre = scene().bounds.center();
  if (framing_ == Framing::whole || scale_ >= 0.55) return lookAt(centre);
  // The whole would be too small to read, so it opens at its beginning.
  scale_ = 0.9;
  const auto top =
      std::ranges::min_element(scene().boxes, {}, [](const auto& box) { return box.rect.top(); });
  if (scene().bounds.width() * scale_ > stage().width()) centre.setX(top->rect.center().x());
  centre.setY(std::min(centre.y(), (stage().height() / 2.0 - stageMargin) / scale_));
  lookAt(centre);
  revealCurrent();
}

void GraphCanvas::revealCurrent() {
  if (!picture_.current) return;
  const QRectF face = scene().shown(*picture_.current).face;
  const QRectF area = visible();
  const bool across = face.width() > area.width()
                          ? face.right() > area.left() && face.left() < area.right()
                          : face.left() >= area.left() && face.right() <= area.right();
  const bool down = face.top() >= area.top() && face.bottom() <= area.bottom();
  lookAt({across ? centre_.x() : face.center().x(), down ? centre_.y() : face.center().y()});
}

void GraphCanvas::lookAt(QPointF centre) {
  // The graph cannot be lost beyond an edge.
  const QRectF reach = scene().bounds.marginsAdded(
      QMarginsF(visible().width(), visible().height(), visible().width(), visible().height()) * 0.45);
  centre_ = {std::clamp(centre.x(), reach.left(), reach.right()),
             std::clamp(centre.y(), reach.top(), reach.bottom())};
  minimap_->follow(stage(), visible());
  update();
}

void GraphCanvas::zoomAt(QPointF position, double factor) {
  const QPointF fromCentre = position - QRectF(stage()).center();
  const QPointF held = centre_ + fromCentre / scale_;
  scale_ = std::clamp(scale_ * factor, std::min(fittingScale(), 0.25), 4.0);
  framing_ = Framing::manual;
  lookAt(held - fromCentre / scale_);
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  const GraphInks inks(palette(), picture_.colouring);
  QPainter painter(this);
  painter.fillRect(rect(), inks.base);
  painter.save();
  painter.setClipRect(stage());
  painter.setTransform(camera());
  paintScene(painter, picture_, visible(), inks);
  painter.restore();
  paintLegend(painter, picture_, contentsRect().adjusted(0, stage().height(), 0, 0), inks);
  drawFrame(&painter);
}

void GraphCanvas::resizeEvent(QResizeEvent* /*event*/) { reframe(); }

}  // namespace kscope
