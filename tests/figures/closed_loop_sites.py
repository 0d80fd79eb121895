"""The layouts of the closed-loop test's simulated sites."""

import itertools
from typing import NamedTuple

SPACING_METRES = 10.0
LIFT_SECONDS = 35.0

# Column, row and floor.
Place = tuple[int, int, int]
Passage = tuple[Place, Place]


class Layout(NamedTuple):
    """Every passage can be driven both ways. No two shut doors cut the site apart."""

    passages: list[Passage]
    doors: list[Passage]


def lattice(columns: int, rows: int, floor: int = 0) -> tuple[list[Passage], list[Passage]]:
    """The passages along the rows, and those along the columns."""
    places = list(itertools.product(range(columns), range(rows)))
    along = [((x, y, floor), (x + 1, y, floor)) for x, y in places if x + 1 < columns]
    across = [((x, y, floor), (x, y + 1, floor)) for x, y in places if y + 1 < rows]
    return along, across


def halls() -> Layout:
    """A grid of 12 by 8, parted by a wall with four doors."""
    along, across = lattice(12, 8)
    doors = [((5, y, 0), (6, y, 0)) for y in (0, 2, 5, 7)]
    return Layout([way for way in along if way[0][0] != 5] + across + doors, doors)


def warehouse() -> Layout:
    """Ten aisles and four cross aisles, each of which has a fire door."""
    along, across = lattice(10, 10)
    cross_aisles = [way for way in along if way[0][1] % 3 == 0]
    return Layout(across + cross_aisles, [way for way in cross_aisles if way[0][0] == 4])


def hospital() -> Layout:
    """Three floors of three linked corridors, and three lifts, whose stages count as doors."""
    passages = []
    for floor in range(3):
        along, across = lattice(11, 3, floor)
        passages += along + [way for way in across if way[0][0] % 2 == 0]
    shafts = (1, 0), (5, 1), (9, 2)
    lifts = [((x, y, floor), (x, y, floor + 1)) for x, y in shafts for floor in range(2)]
    return Layout(passages + lifts, lifts)


LAYOUTS = {"halls": halls, "warehouse": warehouse, "hospital": hospital}
