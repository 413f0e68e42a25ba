"""What a file's path says about who sent it, as people, Canvas and Moodle name files."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from protokit.teaching.grading.intake.files import File

ANONYMOUS = re.compile(r"(?P<late>(?i:late)_)?(?P<name>anon_(?P<id>[^\W_]+))_(?P<upload>\d+)_.+")
CANVAS = re.compile(r"(?P<name>[^_]+)_(?P<late>(?i:late)_)?(?P<id>\d+)_(?P<upload>\d+)_.+")
MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_.*")
SYSTEMS = [("moodle", MOODLE), ("anonymous", ANONYMOUS), ("canvas", CANVAS)]
BLIND = "Participant_"  # what Moodle calls everyone while marking is anonymous
COPY = re.compile(r"(?: ?\((\d+)\)|-Copy(\d+)|(?: -)? [Cc]opy)$")
#: Words from which folders and files are named when the name is not a person's.
NOBODY = re.compile(
    r"(re)?submi(ssions?|tted)|late|ext(ensions?|ra)|on|time|ontime|downloads?|uploads?|inbox"
    r"|e?mail(s|ed)?|students|class|all|week|section|batch|regrades?|makeup|new|old|work|final"
    r"|my|v|untitled|notebooks?|homework|hw|ps|assignment|answers?|solutions?|copy|of",
    re.I,
)


@dataclass(frozen=True)
class Sender:
    """`system` is "canvas", "anonymous", "moodle", "nbgrader" or "". `number` is its id.

    If the path can be read in two ways, `or_name` is the second.
    """

    name: str
    system: str = ""
    number: str = ""
    or_name: str = ""

    @property
    def is_masked(self) -> bool:
        return bool(self.number) and self.name == f"anon_{self.number}"

    @property
    def key(self) -> str:
        return f"{self.system}:{self.number or self.name.casefold()}"


def group(
    files: list[File], set_name: str, is_known: Callable[[str], bool]
) -> dict[Sender, list[File]]:
    """Sort files by sender, the oldest first."""
    depth = 0
    while _is_wrapper(files, depth, set_name, is_known):
        depth += 1
    senders: dict[str, Sender] = {}
    groups: dict[Sender, list[File]] = {}
    alone = len({file.parts[depth] for file in files}) == 1
    for file in sorted(files, key=_age):
        sender = _sender(file, depth, set_name, is_known, alone)
        groups.setdefault(senders.setdefault(sender.key, sender), []).append(file)
    return dict(sorted(groups.items(), key=lambda item: (item[0].name.casefold(), item[0].key)))


def canvas_upload(name: str) -> tuple[int, bool]:
    """Return the number of a Canvas upload, or 0, and whether Canvas calls it late."""
    match = ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)
    return (int(match["upload"]), bool(match["late"])) if match else (0, False)


def handle_of(file: File) -> str:
    """Return the name under which Canvas or Moodle takes feedback on a file, or ""."""
    parts = (part for part in file.parts for _, kind in SYSTEMS if kind.fullmatch(part))
    return next(parts, "")


def _sender(
    file: File, depth: int, set_name: str, is_known: Callable[[str], bool], alone: bool
) -> Sender:
    for part in file.parts:
        for system, pattern in SYSTEMS:
            if match := pattern.fullmatch(part):
                blind = system == "moodle" and part.startswith(BLIND)
                return Sender(
                    f"anon_{match['id']}" if blind else match["name"], system, match["id"]
                )
    parts = [*file.parts[depth:-1], _stem(file.parts[-1])]
    names = [COPY.sub("", part).strip() or part for part in parts]
    if not is_known(names[-1]):  # dee_ps1 and dee_ps2 are one student.
        edges = rf"(?i)^{re.escape(set_name)}[ _-]+|[ _-]+{re.escape(set_name)}$"
        names[-1] = re.sub(edges, "", names[-1]) or names[-1]
    if known := list(dict.fromkeys(filter(is_known, names))):
        return Sender(known[0], or_name=known[-1] if len(known) > 1 else "")
    people = [name for name in names if not is_nobody(name, set_name)] or names[:1]
    # One folder with one notebook may be ann/essay.ipynb or monday/ann.ipynb.
    unsure = alone and len(people) > 1 and not file.refusal and len(names) == 2
    return Sender(people[0], or_name=people[-1] if unsure else "")


def is_nobody(name: str, set_name: str) -> bool:
    """Tell a name such as "week 3" or "my ps1" from a person's."""
    rest = re.sub(rf"(?i)(?<![a-z]){re.escape(set_name)}(?![a-z])", " ", name)
    if re.fullmatch(r"\w{0,2}\d{3,}|\d+", rest):  # a student's number
        return False
    return all(map(NOBODY.fullmatch, re.findall(r"[^\W\d_]+", rest)))


def _age(file: File) -> tuple[object, ...]:
    """Canvas numbers its uploads, and browsers their copies. Both outlast a file's date."""
    copy = COPY.search(_stem(file.parts[-1]))
    number = int(copy[1] or copy[2] or 1) if copy else 0
    return canvas_upload(file.parts[-1])[0], number, file.time, file.parts


def _is_wrapper(
    files: list[File], depth: int, set_name: str, is_known: Callable[[str], bool]
) -> bool:
    """Tell a folder around the whole class from the folder of its only student."""
    tops = {file.parts[depth] for file in files}
    if len(tops) > 1 or any(len(file.parts) == depth + 1 for file in files):
        return False
    inside = {COPY.sub("", _stem(file.parts[depth + 1])) for file in files}
    if is_known(*tops) or all(is_nobody(part, set_name) for part in inside) or set_name in inside:
        return False
    notebooks = [file.parts[depth + 1 :] for file in files if not file.refusal]
    return len(notebooks) > 1 or any(len(parts) > 1 for parts in notebooks)


def _stem(name: str) -> str:
    return re.sub(r"(\.ipynb|\.json)?\.[A-Za-z0-9]+$", "", name)
