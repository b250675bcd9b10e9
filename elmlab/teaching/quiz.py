"""Multiple-choice questions. They are plain HTML, so they work with no kernel."""

from collections.abc import Mapping
from typing import NamedTuple, Self
from zlib import crc32

from elmlab.teaching.markup import RIGHT, WRONG, as_html, boxed


class Question(NamedTuple):
    text: str
    right: str
    reasons: dict[str, str]  # for every choice, in the order shown


class Quiz:
    """Questions with choices. A click on a choice shows whether it is right, and why."""

    def __init__(self) -> None:
        self.questions: list[Question] = []

    def ask(self, text: str, *, right: tuple[str, str], wrong: Mapping[str, str]) -> Self:
        """Add a question, with its right choice and reason, and each wrong choice's reason."""
        choice, reason = right
        if not wrong or choice in wrong or not all([reason, *wrong.values()]):
            raise ValueError(f"{text!r} needs distinct choices, each with a reason.")
        # An order that hides the answer, and is the same every time.
        choices = sorted({choice: reason, **wrong}.items(), key=lambda c: crc32(c[0].encode()))
        self.questions.append(Question(text, choice, dict(choices)))
        return self

    def __repr__(self) -> str:
        return "\n".join(f"{n}. {question.text}" for n, question in enumerate(self.questions, 1))

    def _repr_html_(self) -> str:
        parts = []
        for number, question in enumerate(self.questions, 1):
            parts.append(f'<p style="margin: 1em 0 0.3em"><b>{number}.</b> ')
            parts.append(f"{as_html(question.text)}</p>")
            for choice, reason in question.reasons.items():
                verdict, colour = ("Right", RIGHT) if choice == question.right else ("No", WRONG)
                answer = boxed(f"<b>{verdict}.</b> {as_html(reason)}", colour)
                summary = f'<summary style="cursor: pointer">{as_html(choice)}</summary>'
                parts.append(f'<details style="margin-left: 1.2em">{summary}{answer}</details>')
        return "".join(parts)
