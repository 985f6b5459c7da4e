"""Puts a report on pages, for a PDF or a printer, with its plots as vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QEventLoop, QIODevice, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QGuiApplication,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtSvg import QSvgRenderer

from core.base.about import NAME, VERSION
from core.base.findings import InputError
from core.files.disk import replacing, write_text
from core.plots.drawing import as_svg
from core.plots.plot import Ink
from core.report.as_html import KEEPS_NEXT, as_html
from core.report.blocks import Figure, Report
from core.text.phrases import counted

MARGINS = QMarginsF(15, 12, 15, 9)
_DPI = 96
_METERS_PER_INCH = 0.0254
_IMAGE_SCALE = 3  # A PNG has this many dots along each pixel of the screen, which is sharp enough for print.
_SHRINKINGS = (0.93, 0.86, 0.8)  # Tried in turn on a report that runs a little over one page.
_FOOT = 22  # Pixels at the bottom of each page, for the date and the number.
_LONGEST_UNBROKEN = 15  # Rows of a table.
_TALLEST_HEADER = 200  # Pixels. A taller one is not repeated, since it would crowd out the rows.
# Holds a plot's place in the text. It is a Unicode noncharacter, and stands alone in its paragraph.
_PLACE = "\ufdef"


def save_pdf(path: Path, report: Report) -> None:
    _application = QGuiApplication.instance() or QGuiApplication([])  # Fonts need one, held until the end.
    letter = QLocale.system().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
    with _device_for(path) as device:
        writer = QPdfWriter(device)
        writer.setResolution(_DPI)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4))
        writer.setPageMargins(MARGINS, QPageLayout.Unit.Millimeter)
        writer.setTitle(report.title)
        writer.setCreator(f"{NAME} {VERSION}")
        paint_pages(writer, report)


def paint_pages(device: QPagedPaintDevice, report: Report) -> None:
    """Lays a report out as pages on a printer or in a PDF, and draws those in the device's page range."""
    # Laid out for a fixed resolution, the pages are the same on every screen and printer.
    QEventLoop()  # Gives a worker thread what the layout's timers need.
    sink = QBuffer()
    ruler = QPdfWriter(sink)
    ruler.setResolution(_DPI)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(ruler)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(as_html(report, _PLACE))
    rooms = _make_room(document, [block for block in report.blocks if isinstance(block, Figure)])
    # A report that runs a little over one page shrinks to fit it. Any other keeps its size.
    for shrink in (1, *_SHRINKINGS, 1):
        scale = shrink * device.logicalDpiX() / _DPI
        page = QSizeF(device.width() / scale, device.height() / scale - _FOOT)
        document.setTextWidth(page.width())
        if document.size().height() <= page.height():
            break
    places = [(figure, _place(figure, block, page)) for figure, block in rooms]
    spans = list(pairwise(_page_edges(document, page.height())))
    numbers = _pages_wanted(device, len(spans))
    painter = QPainter()
    if not painter.begin(device):
        raise InputError("The printer did not accept the report. Check its settings, or export a PDF.")
    painter.scale(scale, scale)
    for number in numbers:
        if number != numbers[0]:
            device.newPage()
        top, bottom = spans[number - 1]
        filled = 0.0
        for start, end in filter(None, (_header_above(document, top), (top, bottom))):
            shown = QRectF(0, start, page.width(), end - start)
            painter.save()
            painter.translate(0, filled - start)
            painter.setClipRect(shown)
            # A line that only touches the page would be written to it as well, unseen.
            document.drawContents(painter, shown.adjusted(0, 1, 0, -1))
            for figure, place in places:
                if shown.contains(place.center()):
                    _renderer(as_svg(figure.plot, figure.width, figure.height)).render(painter, place)
            painter.restore()
            filled += end - start
        _paint_foot(painter, page, str(report.made_on), f"Page {number} of {len(spans)}")
    if not painter.end():
        raise InputError("The report could not be printed to the end.")


def svg_image(svg: str) -> QImage:
    """Turns an SVG picture into pixels."""
    renderer = _renderer(svg)
    image = QImage(renderer.defaultSize() * _IMAGE_SCALE, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        renderer.render(painter)
    dots_per_meter = round(_DPI * _IMAGE_SCALE / _METERS_PER_INCH)
    image.setDotsPerMeterX(dots_per_meter)
    image.setDotsPerMeterY(dots_per_meter)
    return image


def save_picture(path: Path, svg: str) -> None:
    """As it is if the name ends in .svg, and otherwise as a PNG."""
    if path.suffix.lower() == ".svg":
        write_text(path, svg)
    else:
        with _device_for(path) as device:
            svg_image(svg).save(device, "PNG")  # type: ignore[call-overload]


@contextmanager
def _device_for(path: Path) -> Iterator[QIODevice]:
    """Qt writes to memory, and the file is replaced only once that has gone well."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    yield buffer
    with replacing(path) as file:
        file.write(buffer.data().data())


def _pages_wanted(device: QPagedPaintDevice, count: int) -> list[int]:
    """Their numbers, from 1. Raises InputError if the range has none of the report's pages."""
    ranges = device.pageRanges()
    numbers = [number for number in range(1, count + 1) if ranges.isEmpty() or ranges.contains(number)]
    if not numbers:
        raise InputError(
            f"Nothing was printed: the report has {counted(count, 'page')}, and the range starts at page "
            f"{ranges.firstPage()}. Choose another range."
        )
    return numbers


def _paint_foot(painter: QPainter, page: QSizeF, left: str, right: str) -> None:
    font = QFont("sans-serif")
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setPen(QColor(Ink.MUTED.on_paper))
    foot, align = QRectF(0, page.height(), page.width(), _FOOT), Qt.AlignmentFlag
    painter.drawText(foot, align.AlignLeft | align.AlignBottom, left)
    painter.drawText(foot, align.AlignRight | align.AlignBottom, right)


def _renderer(svg: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(svg.encode()))


def _make_room(document: QTextDocument, figures: list[Figure]) -> list[tuple[Figure, QTextBlock]]:
    """Makes each plot's place one empty line as tall as the plot."""
    places = [
        block
        for block in _blocks(document)
        if block.text().strip() == _PLACE and not QTextCursor(block).currentTable()
    ]
    for block, figure in zip(places, figures, strict=False):
        cursor, form = QTextCursor(block), block.blockFormat()
        form.setLineHeight(figure.height, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
        cursor.setBlockFormat(form)
        cursor.deleteChar()
    return list(zip(figures, places, strict=False))


def _place(figure: Figure, block: QTextBlock, page: QSizeF) -> QRectF:
    shrink = min(page.width() / figure.width, 1)
    return QRectF(0, block.layout().position().y(), figure.width * shrink, figure.height * shrink)


def _page_edges(document: QTextDocument, height: float) -> list[float]:
    """Where each page starts, and the last ends. Qt's own paging can cut through a line after a table."""
    breaks, keeps_next = [], False
    for block in _blocks(document):
        cursor, lines = QTextCursor(block), block.layout()
        top = document.documentLayout().blockBoundingRect(block).top()
        if table := cursor.currentTable():
            cell = table.cellAt(cursor)
            may_break = cell.row() == 0 or (cell.row() > 1 and table.rows() > _LONGEST_UNBROKEN)
            starts = [top] if may_break and not cell.column() else []
        elif not block.text() and not block.blockFormat().lineHeight():
            continue  # Qt follows each table with an empty paragraph, which lies over its last row.
        else:
            # Neither page gets a single line of a paragraph.
            starts = [top, *(top + lines.lineAt(i).y() for i in range(2, lines.lineCount() - 1))]
        if keeps_next:
            starts = starts[1:]
        keeps_next = block.userState() == KEEPS_NEXT
        # A paragraph that stays with the next is not split either, or its heading would be left behind.
        breaks += [y for y in starts if y == top or not keeps_next]
    edges, end = [0.0], document.size().height()
    while True:
        header_top, header_bottom = _header_above(document, edges[-1]) or (0, 0)
        limit = edges[-1] + height - (header_bottom - header_top)
        if limit >= end:
            return [*edges, end]
        edges.append(max((y for y in breaks if edges[-1] < y <= limit), default=limit))


def _header_above(document: QTextDocument, y: float) -> tuple[float, float] | None:
    """The top and the bottom of the header to repeat, if a page that starts at `y` continues a table."""

    def top_of(table: QTextTable, row: int) -> float:
        block = table.cellAt(row, 0).firstCursorPosition().block()
        return document.documentLayout().blockBoundingRect(block).top()

    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable) and table.rows() > _LONGEST_UNBROKEN:
            top, bottom = top_of(table, 0), top_of(table, 1)
            if bottom < y <= top_of(table, table.rows() - 1) and bottom - top < _TALLEST_HEADER:
                return top, bottom
    return None


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))
