"""File each attempt under its student. What matches nobody, or two people, becomes a question."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field

from protokit.teaching.grading.gradebook.attempts import Attempt, Record
from protokit.teaching.grading.gradebook.records import Records
from protokit.teaching.grading.intake.people import Person, safe, squash
from protokit.teaching.grading.intake.senders import BLIND, MOODLE, Sender

NEW = "new"


@dataclass
class Arrival:
    """`email` is from a Moodle worksheet. With no `person` and no `candidates`, nobody matches."""

    sender: Sender
    attempt: Attempt
    email: str = ""
    person: Person | None = None
    candidates: list[Person] = field(default_factory=list)


def file_all(
    records: Records, arrivals: list[Arrival], emails: dict[str, str], prefer: bool = False
) -> None:
    """File the arrivals, and try the open questions again, since the class list may be newer."""
    people, asked = records.term.people, [r for r in records.by_id.values() if r.question]
    waiting = [Arrival(Sender(**r.question["sender"]), a) for r in asked for a in r.attempts]
    everything = waiting + arrivals
    for arrival in everything:
        if arrival.sender.system == "moodle":
            arrival.email = emails.get(arrival.sender.number, "")
    # Those with an id go first, as they may bring in the people whom plain names stand for.
    for with_id in (True, False):
        _identify(records, [a for a in everything if bool(a.sender.system) == with_id])
    people.save(records.term.book)
    filed, questions = defaultdict(list), defaultdict(list)
    for arrival in everything:
        if arrival.person:
            filed[arrival.person.id].append(arrival)
        else:
            apart = len(arrival.candidates) > 1 and not arrival.sender.system
            questions[f"{arrival.attempt.digest[:6] * apart} {arrival.sender.key}"].append(arrival)
    for mine in filed.values():
        _file(records, mine, prefer)
    labels: Counter[str] = Counter()
    still = [_ask(records, key, group, labels).id for key, group in questions.items()]
    for record in asked:
        if record.id not in still:
            records.delete(record)


def assign(records: Records, label: str, target: str) -> None:
    """Give the files of a row in the table, and their marks if it can, to a student."""
    people = records.term.people
    rows = [r for r in records.by_id.values() if r.question and r.student == label]
    record = rows[0] if rows else records.of(people.one(label))
    if not record.attempts:
        raise ValueError(f"{label!r} has no files in {records.problems.name} to assign.")
    former = people.get(record.person)
    sender = Sender(**record.question["sender"]) if record.question else None
    if sender and target == NEW:
        person = _new_person(records, sender, "")
    elif sender and not (people.has_roster or people.named(target) or people.get(target)):
        person = people.add(Person(target, target))
    else:
        person = people.one(target)
    if sender and sender.system == "canvas":
        if person.canvas not in ("", sender.number):
            raise ValueError(f"{label} cannot be {person.label}, who has another id in Canvas.")
        person.canvas = sender.number
    elif sender and not (sender.or_name or people.named(sender.name)):
        person.aliases.append(sender.name)
    elif former and former is not person and not former.listed:
        person.canvas = person.canvas or former.canvas
    people.save(records.term.book)
    _give(records, record, person)


def _give(records: Records, record: Record, person: Person) -> None:
    people, theirs = records.term.people, records.of(person)
    former = people.get(record.person)
    if theirs is record:
        return
    if record.question or theirs.counting:
        theirs.add(record.attempts)
        records.save(theirs)
        records.delete(record)
    else:  # The record keeps its id, under which nbgrader has its marks.
        record.attempts[:0] = theirs.attempts
        record.person, record.student = person.id, person.name
        records.delete(theirs)
        records.save(record)
    still_used = (other.person for _, other in records.term.all_records())
    if former and not former.listed and former.id not in still_used:
        people.all.remove(former)
        person.aliases.append(former.name)
        people.save(records.term.book)


def _identify(records: Records, arrivals: list[Arrival]) -> None:
    people, seen = records.term.people, _seen(records)
    for arrival in arrivals:
        sender, attempt = arrival.sender, arrival.attempt
        if sender.is_masked:
            keys = [sender.key, f"upload {attempt.upload or None}"]
        elif sender.system == "moodle":
            keys = [f"{sender.number} {squash(sender.name)}"]
        else:
            keys = [sender.key if sender.system else f"{sender.key} {attempt.digest}"]
        known = [people.get(seen[key]) for key in keys if key in seen]
        arrival.person = next(filter(None, known), None) or _by_id(records, arrival)
    unknown = [arrival for arrival in arrivals if not arrival.person]
    namesakes = defaultdict(set)
    for arrival in unknown:
        namesakes[arrival.sender.system, squash(arrival.sender.name)].add(arrival.sender.key)
        arrival.candidates = _by_name(records, arrival)
    taken = {(a.sender.system, a.person.id) for a in arrivals if a.person}
    taken |= {(key.partition(":")[0], person) for key, person in seen.items()}
    added: dict[str, Person] = {}
    open_class = not people.has_roster
    for arrival in unknown:
        sender, candidates = arrival.sender, arrival.candidates
        if len(candidates) == 1:
            rivals = len(namesakes[sender.system, squash(sender.name)]) > 1
            if not (sender.system and (rivals or (sender.system, candidates[0].id) in taken)):
                arrival.person = candidates[0]
        elif not (candidates or sender.or_name) and (sender.is_masked or open_class):
            if sender.key not in added:
                added[sender.key] = _new_person(records, sender, arrival.email)
            arrival.person = added[sender.key]
    for arrival in arrivals:
        if (person := arrival.person) and arrival.sender.system == "canvas":
            person.canvas = person.canvas or arrival.sender.number
        if person:
            person.email = person.email or arrival.email
    people.changed()


def _seen(records: Records) -> dict[str, str]:
    """Map what identifies a file within this set to the person who has such a file already."""
    seen = {}
    for record in records.by_id.values():
        if record.number and record.person:  # from a record of version 1
            name = record.student.removesuffix(f" {record.number}")
            seen[f"{record.number} {squash(name)}"] = record.person
        for attempt in record.attempts if record.person else []:
            plain = attempt.sender.startswith(":")
            seen[f"{attempt.sender} {attempt.digest}" if plain else attempt.sender] = record.person
            seen[f"upload {attempt.upload}"] = record.person
            if folder := MOODLE.fullmatch(attempt.handle):
                seen[f"{folder['id']} {squash(folder['name'])}"] = record.person
    return seen


def _by_id(records: Records, arrival: Arrival) -> Person | None:
    people, sender = records.term.people, arrival.sender
    if sender.system == "nbgrader":  # The folder's name is an id, whoever else has such a name.
        stored = records.by_id.get(sender.name)
        return people.get(stored.person if stored else sender.name)
    found = people.with_id(arrival.email)
    if sender.system == "canvas":
        sharing, named = people.with_id(sender.number), people.named(sender.name)
        # The ids of a plain class list may be Canvas's, or may match one by chance.
        found = [person for person in sharing if person.canvas == sender.number]
        found = found or [person for person in sharing if person in named and not person.canvas]
    return found[0] if len(found) == 1 else None


def _by_name(records: Records, arrival: Arrival) -> list[Person]:
    people, sender = records.term.people, arrival.sender
    if sender.is_masked:
        return []
    named = {p.id: p for name in (sender.name, sender.or_name) for p in people.named(name)}
    return [
        person
        for person in named.values()
        if not (sender.system == "canvas" and person.canvas)
        and not (arrival.email and person.email)
    ]


def _new_person(records: Records, sender: Sender, email: str) -> Person:
    people = records.term.people
    name = f"{sender.name} {sender.number}".strip() if people.named(sender.name) else sender.name
    canvas = sender.number if sender.system == "canvas" else ""
    return people.add(Person(name, name, canvas, email=email, aliases=[sender.name]))


def _file(records: Records, mine: list[Arrival], prefer: bool) -> None:
    person, numbers = mine[0].person, {a.attempt.upload or a.attempt.sender for a in mine}
    assert person
    for other in list(records.by_id.values()) if any(a.sender.number for a in mine) else []:
        # Once names are shown, the system's numbers tell whose an anonymous record was.
        masked = [a for a in other.attempts if a.sender.startswith("anon") or BLIND in a.handle]
        if other.person and any((a.upload or a.sender) in numbers for a in masked):
            _give(records, other, person)
    record = records.of(person)
    before = asdict(record)
    record.add([arrival.attempt for arrival in mine], prefer)
    if asdict(record) != before:
        records.save(record)


def _ask(records: Records, key: str, group: list[Arrival], labels: Counter[str]) -> Record:
    sender, candidates = group[0].sender, group[0].candidates
    label = f"{sender.name} {sender.number}" if sender.number else group[0].attempt.file
    labels[label] += 1
    label += f" #{labels[label]}" * (labels[label] > 1)
    record = Record(safe(f"? {key}"), label)
    record.question = {"sender": asdict(sender), "candidates": [p.id for p in candidates]}
    record.add([arrival.attempt for arrival in group])
    records.save(record)
    return record
