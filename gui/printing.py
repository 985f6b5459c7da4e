"""Puts a report on pages, for a PDF or a printer, with its plots as vectors."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer

from core.about import NAME, VERSION
from core.files.disk import replacing
from core.plots.plot import Plot
from core.plots.svg import as_svg
from core.report.as_html import as_html
from core.report.blocks import Figure, Report
from core.work import InputError

MARGINS = QMarginsF(15, 12, 15, 12)
_DPI = 96
# Holds a plot's place in the text. It is a Unicode noncharacter, and stands alone in its paragraph.
_PLACE = "\ufdef"


def save_pdf(path: Path, report: Report) -> None:
    application = QGuiApplication.instance() or QGuiApplication([])  # Fonts need one.
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DPI)
    letter = QLocale.system().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4))
    writer.setPageMargins(MARGINS, QPageLayout.Unit.Millimeter)
    writer.setTitle(report.title)
    writer.setCreator(f"{NAME} {VERSION}")
    paint_pages(writer, report)
    with replacing(path) as file:
        file.write(buffer.data().data())
    del application


def paint_pages(device: QPagedPaintDevice, report: Report) -> None:
    scale = device.logicalDpiX() / _DPI
    page = QSizeF(device.width() / scale, device.height() / scale)
    # Laid out for a fixed resolution, the pages are the same on every screen and printer.
    ruler = QPdfWriter(QBuffer())
    ruler.setResolution(_DPI)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(ruler)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(as_html(report, lambda figure: f"<p>{_PLACE}</p>"))
    places = _make_room(document, [block for block in report.blocks if isinstance(block, Figure)], page)
    painter = QPainter()
    if not painter.begin(device):
        raise InputError("The printer did not accept the report. Check its settings, or export a PDF.")
    painter.scale(scale, scale)
    for number in range(document.pageCount()):
        if number:
            device.newPage()
        shown = QRectF(0, number * page.height(), page.width(), page.height())
        painter.save()
        painter.translate(0, -shown.top())
        painter.setClipRect(shown)
        document.drawContents(painter, shown)
        for figure, place in places:
            if shown.contains(place.center()):
                _renderer(figure.plot, figure.width, figure.height).render(painter, place)
        painter.restore()
    if not painter.end():
        raise InputError("The report could not be printed to the end.")


def plot_image(plot: Plot, width: int, height: int, scale: int = 3) -> QImage:
    image = QImage(width * scale, height * scale, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        _renderer(plot, width, height).render(painter)
    dots_per_meter = round(_DPI * scale / 0.0254)
    image.setDotsPerMeterX(dots_per_meter)
    image.setDotsPerMeterY(dots_per_meter)
    return image


def save_image(path: Path, image: QImage) -> None:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    with replacing(path) as file:
        file.write(buffer.data().data())


def _renderer(plot: Plot, width: int, height: int) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(as_svg(plot, width, height).encode()))


def _make_room(document: QTextDocument, figures: list[Figure], page: QSizeF) -> list[tuple[Figure, QRectF]]:
    """Makes each place one empty line as tall as its plot, and returns where on the pages that line fell."""
    blocks = [b for b in map(document.findBlockByNumber, range(document.blockCount())) if b.text() == _PLACE]
    blocks = [block for block in blocks if not QTextCursor(block).currentTable()]
    sizes = [QSizeF(f.width, f.height) * min(page.width() / f.width, 1) for f in figures]
    for block, size in zip(blocks, sizes, strict=False):
        cursor, form = QTextCursor(block), block.blockFormat()
        form.setLineHeight(size.height(), QTextBlockFormat.LineHeightTypes.FixedHeight.value)
        cursor.setBlockFormat(form)
        cursor.deleteChar()
    document.setPageSize(page)
    places = []
    for figure, block, size in zip(figures, blocks, sizes, strict=False):
        following = document.documentLayout().blockBoundingRect(block.next())
        top = document.documentLayout().blockBoundingRect(block).top()
        if top // page.height() != (top + size.height()) // page.height():
            top = following.top() - size.height() - block.blockFormat().bottomMargin()
        places.append((figure, QRectF(0, top, size.width(), size.height())))
    return places
