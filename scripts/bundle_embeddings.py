"""Rebuild the embeddings in protokit/datasets/files. docs/data.md describes them.

apt-get install wordnet-base dataset-fashion-mnist
python -m pip install ".[embed]"
python scripts/bundle_embeddings.py nouns phrases clothes digits
"""

import argparse
import gzip
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import protokit as pk
from protokit.datasets.bundled import FILES

HERE = Path(__file__).parent

#: WordNet's own categories, by their numbers. Of its people, only those under JOBS are kept.
CATEGORIES = {5: "animal", 6: "artifact", 8: "body part", 12: "feeling", 13: "food"}
CATEGORIES |= {15: "place", 18: "occupation", 20: "plant", 27: "substance", 28: "time"}
JOBS = {"worker", "professional", "creator", "scientist", "entertainer", "businessperson"}
MOST = 550  # words of one category

#: A word is left out if WordNet marks any of its senses so, or defines any in these terms.
MARKS = {"disparagement", "ethnic_slur", "obscenity"}
UNFIT = re.compile(
    r"offensive (term|name|word|slang)|derogatory|disparag|pejorative|\bslur\b|vulgar|obscene"
    r"|sexual|\bsex\b|genital|erotic|prostitut|penis|vagin|testic|\btestis|copulat|\banus|buttock"
    r"|feces|excrement|tortur|street name|suicide|negro|\bslaves?\b|retard|primitive people"
)


@dataclass
class Sense:
    words: list[str]
    category: int
    parents: list[str]
    marks: list[str]
    definition: str


def read_senses(path):
    """Return the senses in one of WordNet's data files, by their ids. See wndb(5)."""
    senses = {}
    for line in path.read_text().splitlines():
        if not line.startswith(" "):
            head, _, gloss = line.partition(" | ")
            fields = head.split()
            words = [word.partition("(")[0] for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
            parents, marks = (re.findall(rf" {link} (\d{{8}}) n", head) for link in ("@", ";u"))
            definition = gloss.partition('"')[0].strip(" ;:")
            senses[fields[0]] = Sense(words, int(fields[1]), parents, marks, definition)
    return senses


def choose_nouns(folder):
    """Return (word, category, definition) for the commonest fit words, each in its first sense."""
    parts = {part: read_senses(folder / f"data.{part}") for part in ("noun", "verb", "adj", "adv")}
    nouns, everything = parts["noun"], [s for part in parts.values() for s in part.values()]
    unfit = set(listed("left_out.txt"))
    for sense in everything:
        marked = any(MARKS & set(nouns[mark].words) for mark in sense.marks)
        if marked or UNFIT.search(sense.definition.lower()):
            unfit.update(word.lower() for word in sense.words)

    # A word's fame is how often WordNet met it, in its tagged texts and in its own definitions.
    as_noun, otherwise = Counter(), Counter()
    for line in (folder / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        word, _, kind = key.partition("%")
        (as_noun if kind[0] == "1" else otherwise)[word] += int(count)
    fame = as_noun + Counter(w for s in everything for w in re.findall("[a-z]+", s.definition))

    def is_job(sense):
        return sense.words[0] in JOBS or any(is_job(nouns[parent]) for parent in sense.parents)

    chosen = {category: [] for category in CATEGORIES}
    for line in (folder / "index.noun").read_text().splitlines():
        word, *fields = line.split()
        if not re.fullmatch("[a-z]{3,}", word) or line.startswith(" ") or word in unfit:
            continue
        sense = nouns[fields[-int(fields[1])]]
        usual = fame[word] and as_noun[word] >= otherwise[word] and word in sense.words
        if usual and sense.category in chosen and (sense.category != 18 or is_job(sense)):
            chosen[sense.category].append((word, CATEGORIES[sense.category], sense.definition))
    ranked = [sorted(rows, key=lambda row: -fame[row[0]])[:MOST] for rows in chosen.values()]
    return sorted(row for rows in ranked for row in rows)


def listed(name):
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def save(name, Z, **columns):
    """Store each vector as whole numbers up to 127. Its length is 1, so no scale is needed."""
    codes = np.round(127 * Z / np.abs(Z).max(axis=1, keepdims=True)).astype(np.int8)
    np.savez_compressed(FILES / f"{name}.npz", codes=codes, **columns)
    print(name, codes.shape, f"{(FILES / f'{name}.npz').stat().st_size:,} bytes")


def lines(texts):
    return np.frombuffer("\n".join(texts).encode(), dtype=np.uint8)


def nouns(share):
    words, y, definitions = map(np.array, zip(*choose_nouns(share / "wordnet"), strict=True))
    save("nouns", pk.embed(words), texts=lines(words), y=lines(y))
    save("definitions", pk.embed(definitions), texts=lines(definitions), y=lines(y))


def phrases(share):
    texts = listed("phrases.txt")
    save("phrases", pk.embed(texts), texts=lines(texts))


def clothes(share):
    """The first 300 test pictures of each class."""

    def read(name, header):
        packed = (share / "datasets" / "fashion-mnist" / f"t10k-{name}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), dtype=np.uint8, offset=header)

    pictures, y = read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)
    rows = np.sort(np.concatenate([np.flatnonzero(y == c)[:300] for c in range(10)]))
    save("clothes", pk.embed(pictures[rows], size=112), pictures=pictures[rows], y=y[rows])


def digits(share):
    """The first 500 of chapter 01's digits."""
    save("digits", pk.embed(pk.datasets.digits().X[:500].reshape(-1, 8, 8) / 16, size=112))


if __name__ == "__main__":
    builders = {builder.__name__: builder for builder in (nouns, phrases, clothes, digits)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", choices=builders)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"), help="holds the sources")
    arguments = parser.parse_args()
    for name in arguments.sets:
        builders[name](arguments.share)
