#include "ui/common/save_file.hpp"

#include <QBuffer>
#include <QFileDialog>
#include <QMainWindow>
#include <QMessageBox>
#include <QPainter>
#include <QPdfWriter>
#include <QPicture>
#include <QStatusBar>
#include <mutex>

#include "kscope/store/result_table.hpp"
#include "ui/common/plain_text.hpp"
#include "ui/common/task_bar.hpp"

namespace kscope {
namespace {

/// One file being saved. It deletes itself at the end.
class FileSaver : public TaskBar {
 public:
  FileSaver(QWidget& window, const QString& file, FileContent content)
      : file_(file), content_(std::move(content)) {
    const QString name = "Saving " + QFileInfo(file).absoluteFilePath();
    if (auto* older = window.findChild<TaskBar*>(name)) {
      older->drop();
      delete older;
    }
    setObjectName(name);
    setParent(&window);
    if (const auto* main = qobject_cast<QMainWindow*>(&window)) {
      status_ = main->statusBar();
      status_->addPermanentWidget(this);
    }
    hide();
    connect(this, &TaskBar::cancelled, this, [this] { end("Cancelled: nothing was written to " + file_); });
    begin("Saving " + QFileInfo(file).fileName() + "…");
  }

  void proceed() {
    if (task() == nullptr) return;
    const Result<bool> gathered = attempt([this] { return !content_.gather || content_.gather(*task()); });
    if (!gathered) return report(gathered.error());
    if (!gathered.value()) return QTimer::singleShot(0, this, [this] { proceed(); });
    finish(
        [path = Path(file_.toStdString()), bytes = content_.bytes](Task& task) {
          const std::string made = bytes(task);
          // An older save of this file that is past cancelling must end before this one writes.
          static std::mutex writing;
          const std::scoped_lock lock(writing);
          task.commit();
          return write_export(path, made);
        },
        [this](const Result<>& written) { report(written); });
  }

 private:
  void report(const Result<>& written) {
    if (written) return end("Saved " + file_);
    auto* message = new QMessageBox(QMessageBox::Warning, "Not saved", toQt(written.error().text()),
                                    QMessageBox::Close, window());
    message->setTextFormat(Qt::PlainText);
    message->setAttribute(Qt::WA_DeleteOnClose);
    message->open();
    end({});
  }

  void end(const QString& outcome) {
    constexpr int shownMs = 8000;
    drop();
    if (status_ != nullptr) status_->showMessage(outcome, shownMs);
    deleteLater();
  }

  QString file_;
  FileContent content_;
  QStatusBar* status_ = nullptr;
};

std::string pictureBytes(QPicture picture, QSize size, bool asPdf, Task& task) {
  QBuffer file;
  file.open(QIODevice::WriteOnly);
  const auto drawOn = [&](QPaintDevice& device) {
    QPainter painter(&device);
    picture.play(&painter);
  };
  if (asPdf) {
    QPdfWriter pdf(&file);
    pdf.setResolution(picture.logicalDpiX());
    pdf.setPageSize(QPageSize(QSizeF(size) / pdf.resolution(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    drawOn(pdf);
  } else {
    QImage image(size * 2, QImage::Format_RGB32);
    image.setDevicePixelRatio(2);
    drawOn(image);
    task.reach(0.4);
    if (!image.save(&file, "PNG")) throw Failure({.message = "cannot make the PNG"});
  }
  return file.data().toStdString();
}

}  // namespace

void askForFile(QWidget* parent, const QString& name, const QStringList& suffixes,
                const std::function<void(const QString&)>& chosen) {
  QStringList filters;
  for (const QString& suffix : suffixes) filters << QString("%1 files (*.%2)").arg(suffix.toUpper(), suffix);
  auto* dialog = new QFileDialog(parent, "Save " + name);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  dialog->setDefaultSuffix(suffixes.front());
  dialog->selectFile(name.toLower().replace(' ', '_').replace('/', '_') + "." + suffixes.front());
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.section(' ', 0, 0).toLower());
  });
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
  dialog->open();
}

void saveFile(QWidget* parent, const QString& file, const FileContent& content) {
  (new FileSaver(*parent->window(), file, content))->proceed();
}

void savePicture(QWidget* parent, const QString& file, QSize size,
                 const std::function<void(QPainter&)>& draw) {
  QPicture picture;
  QPainter painter(&picture);
  painter.setFont(parent->font());
  painter.fillRect(QRect({}, size), parent->palette().base());
  draw(painter);
  painter.end();
  saveFile(parent, file, {[picture, size, asPdf = file.endsWith(".pdf", Qt::CaseInsensitive)](Task& task) {
             return pictureBytes(picture, size, asPdf, task);
           }});
}

void askAndSave(QWidget* parent, const QString& name, const QString& suffix,
                std::function<std::string()> bytes) {
  const FileContent content{[bytes = std::move(bytes)](Task& /*task*/) { return bytes(); }};
  askForFile(parent, name, {suffix},
             [parent, content](const QString& file) { saveFile(parent, file, content); });
}

}  // namespace kscope
