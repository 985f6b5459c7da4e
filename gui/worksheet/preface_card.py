"""Above the candidates: an exercise's statement and the student's name, or that this is an example."""

from msgspec.structs import replace

from core.rich import Style, joined, styled
from gui.commands import Commands
from gui.document import Document
from gui.widgets.basics import Card, Label, button_for, reveal, row
from gui.widgets.fields import Entry


class PrefaceCard(Card):
    def __init__(self, document: Document, commands: Commands) -> None:
        self._title = Label(name="Title")
        self._own = button_for(commands.new, "Start my own comparison")
        self.student = Entry("Your name", placeholder="Type your name here")
        self._statement = Label(name="Statement").selectable()
        super().__init__(row((self._title, 1), (self.student, 1), self._own), self._statement)
        self.body.setContentsMargins(12, 6, 12, 6)
        self._document = document
        self.student.textEdited.connect(
            lambda name: document.record(replace(document.work.progress, student=name))
        )

    def refresh(self) -> None:
        sheet = self._document.sheet
        exercise = sheet.exercise
        reveal(self, bool(exercise) or sheet.example)
        reveal(self._own, not exercise)
        reveal(self.student, bool(exercise))
        self._title.say(
            styled(exercise.label, Style.BOLD)
            if exercise
            else joined([styled("Example.", Style.BOLD), sheet.title])
        )
        self._statement.say_or_hide(exercise.statement if exercise else "")
        self.student.show_text(self._document.work.progress.student)
