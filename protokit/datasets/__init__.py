"""Data for the course: synthetic shapes, bundled real tables, and a reader for your own."""

from protokit.datasets.bundled import (
    Dataset,
    breast_cancer,
    co2,
    digits,
    flights,
    penguins,
    penguins_table,
    wine,
)
from protokit.datasets.synthetic import (
    MOTIFS,
    SHAPES,
    blobs,
    moons,
    motif_sequences,
    rings,
    two_clusters,
    wave,
    wave_curve,
    xor,
)
from protokit.datasets.table import Table, read_table

__all__ = [
    "MOTIFS",
    "SHAPES",
    "Dataset",
    "Table",
    "blobs",
    "breast_cancer",
    "co2",
    "digits",
    "flights",
    "moons",
    "motif_sequences",
    "penguins",
    "penguins_table",
    "read_table",
    "rings",
    "two_clusters",
    "wave",
    "wave_curve",
    "wine",
    "xor",
]
