"""Shows the manual, with no browser and no network."""

import re

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from core.base.about import NAME, RESOURCES
from gui.widgets.layouts import side_by_side

_FOLDER = RESOURCES / "docs"
_CONTENTS = "README.md"


class Help(QWidget):
    """The window that shows the manual."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(f"{NAME}: manual")
        listed = re.findall(r"\n- \[(.+?)\]\((.+?\.md)\)", (_FOLDER / _CONTENTS).read_text("utf-8"))
        self._pages = {_CONTENTS: "Contents", **{page: title for title, page in listed}}
        self.page = _CONTENTS
        self._list, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self._list.setAccessibleName("Pages")
        self._list.setSpacing(2)
        self._list.addItems(list(self._pages.values()))
        self.text.setAccessibleName("Manual")
        self.text.setSearchPaths([str(_FOLDER)])
        self.text.document().setDocumentMargin(16)
        layout = side_by_side(self._list, self.text, (1, 4))
        layout.setContentsMargins(8, 8, 8, 8)
        self.setLayout(layout)
        self.resize(parent.size() * 0.85)
        self._list.currentRowChanged.connect(lambda index: self.show_page(list(self._pages)[index]))
        self.text.anchorClicked.connect(lambda url: self.show_page(url.toString()))
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)

    def show_page(self, address: str) -> None:
        """`steps.md`, `steps.md#3-fit-term` or `#3-fit-term`. Any other address is ignored."""
        page, _, anchor = address.partition("#")
        page = page or self.page
        if page not in self._pages:
            return
        self.page = page
        with QSignalBlocker(self._list):
            self._list.setCurrentRow(list(self._pages).index(page))
        self.text.setMarkdown((_FOLDER / page).read_text("utf-8"))
        self.show()
        self.raise_()
        self.activateWindow()
        document = self.text.document()
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        headings = [block for block in blocks if block.blockFormat().headingLevel()]
        for heading in headings[1:]:
            form = heading.blockFormat()
            form.setTopMargin(16)
            form.setBottomMargin(4)
            QTextCursor(heading).setBlockFormat(form)
        target = next((heading for heading in headings if anchor_of(heading.text()) == anchor), None)
        if target:  # Room below the text lets even the last heading come to the top.
            frame = document.rootFrame().frameFormat()
            frame.setBottomMargin(self.text.viewport().height())
            document.rootFrame().setFrameFormat(frame)
        top = document.documentLayout().blockBoundingRect(target).top() if target else 0
        self.text.verticalScrollBar().setValue(round(top))


def anchor_of(heading: str) -> str:
    """As GitHub makes them, so that the same links work there."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
