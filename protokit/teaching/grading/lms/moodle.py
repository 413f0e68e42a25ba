"""Moodle's grading worksheet, and its zip of feedback files.

The worksheet's headers are in the site's language, so its columns are found by what they hold.
"""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from protokit.teaching.grading.gradebook.attempts import Attempt
from protokit.teaching.grading.gradebook.records import Records
from protokit.teaching.grading.gradebook.results import GRADED, Result
from protokit.teaching.grading.gradebook.spreadsheet import as_text, number
from protokit.teaching.grading.intake.people import squash
from protokit.teaching.grading.intake.senders import MOODLE
from protokit.teaching.grading.intake.tables import readings
from protokit.teaching.grading.lms.parcel import Parcel

PARTICIPANT = re.compile(r"\s*[^\d,;\t|]*[^\W\d][^\d,;\t|]*?(\d+)\s*")
POINTS = re.compile(r"\s*\d+([.,]\d+)?\s*")
ENGLISH = ["Identifier", "Full name", "Grade", "Last modified (grade)"]


class Worksheet:
    """`rows` are keyed by the participant's number, as their folder in the download is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        for rows in readings(path):
            # Moodle's lines all start with a participant. Titles and totals were added later.
            lines = [i for i, row in enumerate(rows) if sum(map(bool, row)) > 3]
            titles = [squash(title) for i in lines[:1] for title in rows[i]]
            key = titles.index("identifier") if "identifier" in titles else 0
            body = [rows[i] for i in lines if PARTICIPANT.fullmatch(rows[i][key])]
            above = [rows[i] for i in lines if body and i < rows.index(body[0])]
            if above:
                self.header = [title.strip() for title in above[-1]]
                self.rows = {re.findall(r"\d+", row[key])[-1]: row for row in body}
                if len(self.rows) < len({tuple(row) for row in body}):
                    raise ValueError(f"{path} lists a participant twice. Download it again.")
                self.grade, self.most = self._grade_column()
                return
        raise ValueError(
            f"{path} is not a Moodle grading worksheet, whose lines start like 'Participant 41'. "
            "Use the assignment's 'Download grading worksheet'."
        )

    def _grade_column(self) -> tuple[int, str]:
        """The grade stands just before the maximum, which is one number all the way down."""
        titles = list(map(squash, self.header))
        columns = list(zip(*self.rows.values(), strict=True))
        pairs = [
            (place, place + 1)
            for place in range(1, len(columns) - 1)
            if all(not value.strip() or POINTS.fullmatch(value) for value in columns[place])
        ]
        if {"grade", "maximumgrade"} <= {*titles}:
            pairs = [(titles.index("grade"), titles.index("maximumgrade"))]
        elif "grade" in titles and "scale" not in titles:
            return titles.index("grade"), ""
        for grade, most in reversed(pairs):
            values = columns[most]
            if all(map(POINTS.fullmatch, values)) and len(set(map(_points, values))) == 1:
                return grade, values[0].strip()
        raise ValueError(
            f"{self.path} has no column of grades followed by one maximum for everyone. Set the "
            "assignment's grade type to points, and use the worksheet as it was downloaded."
        )

    def emails(self) -> dict[str, str]:
        return {
            key: cell.strip()
            for key, row in self.rows.items()
            for cell in reversed(row)
            if re.fullmatch(r"[^@\s]+@[^@\s]+", cell.strip())
        }

    def check(self, attempts: list[Attempt]) -> None:
        """Refuse another assignment's sheet, where the same numbers would be other people."""
        folders = [match for attempt in attempts if (match := MOODLE.fullmatch(attempt.handle))]
        shared = [match for match in folders if match["id"] in self.rows]
        strangers = [
            m for m in shared if squash(m["name"]) not in squash("".join(self.rows[m["id"]]))
        ]
        if folders and 2 * (len(shared) - len(strangers)) <= len(shared):
            raise ValueError(
                f"The participants of {self.path} are not those of the submissions. Download the "
                "worksheet of this assignment."
            )

    def date_attempts(self, records: Records) -> None:
        """Take the time of each student's latest submission, from a sheet in English."""
        titles = list(map(squash, self.header))
        for record in records.by_id.values():
            attempt = record.counting
            # If a later file does not count, the sheet's time is that file's.
            if attempt is None or (attempt.clock == "given" and attempt is not record.attempts[-1]):
                continue
            with suppress(KeyError, ValueError):
                row = self.rows[attempt.sender.removeprefix("moodle:")]
                text = " ".join(row[titles.index("lastmodifiedsubmission")].split()[1:])
                clock = "%I:%M %p" if text.upper().endswith("M") else "%H:%M"
                attempt.time = datetime.strptime(text, f"%d %B %Y, {clock}").timestamp()
                attempt.clock = "given"
                records.save(record)


def parcel(records: Records, rows: list[Result], sheet: Worksheet | None) -> Parcel:
    name = records.problems.name
    out = Parcel([sheet.header, *sheet.rows.values()] if sheet else [ENGLISH])
    if sheet:
        sheet.check([attempt for row in rows for attempt in row.record.attempts])
    else:
        out.remarks.append(
            f"The grades file suits an English site where {name} is out of "
            f"{records.problems.most:g}. For any other, add --worksheet FILE."
        )
    factor = out.scale(records, _points(sheet.most) if sheet and sheet.most else None, "Moodle")
    emails = {address.casefold(): key for key, address in sheet.emails().items()} if sheet else {}
    for row in rows:
        folders = [m for a in row.record.attempts if (m := MOODLE.fullmatch(a.handle))]
        if row.person is None or row.state != GRADED:
            out.left_out.append(f"{row.name}: {row.status}")
            continue
        key = folders[-1]["id"] if folders else emails.get(row.person.email.casefold())
        key = key or (row.record.number if not row.person.canvas else "") or None
        if key is None or (sheet and key not in sheet.rows):
            out.left_out.append(f"{row.name}: their number in this Moodle assignment is unknown")
            continue
        score = number(round(row.total * factor, 2))
        if sheet:
            sheet.rows[key][sheet.grade] = score.replace(".", ",") if "," in sheet.most else score
        else:
            out.rows.append([f"Participant {key}", as_text(row.name), score, "-"])
        folder = f"{row.record.id.replace('_', ' ')}_{key}_assignsubmission_file"
        if folders:
            folder = re.sub(r"(_assignsubmission_[a-z]+_?).*", r"\1", folders[-1][0])
        out.pages[f"{folder}/{name}-feedback.html"] = row
        out.sent += 1
    return out


def _points(text: str) -> float:
    return float(text.replace(",", "."))
