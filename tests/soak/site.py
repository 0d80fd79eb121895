"""A simulated grid of aisles, large enough that a cold plan goes to a worker."""

SIDE = 60
SHIFTS = ["early", "late", "night"]
ARENA = {"bounds": {"max_x": 10, "max_y": 10}, "walls": [{"x0": 5, "x1": 5, "y1": 7}]}


def name(x, y):
    return f"{x},{y}"


def any_node(rng):
    return name(rng.randrange(SIDE), rng.randrange(SIDE))


def any_dock(rng):
    return name(rng.randrange(0, SIDE, 3), rng.choice([0, SIDE - 1]))


def any_pose(rng):
    return {"x": rng.uniform(0.5, 4.5), "y": rng.uniform(0.5, 9.5)}


def job(rng):
    """An episode along one of the shortest ways between two random nodes."""
    x, y, to_x, to_y = (rng.randrange(SIDE) for _ in range(4))
    moves = [(1 if to_x > x else -1, 0)] * abs(to_x - x)
    moves += [(0, 1 if to_y > y else -1)] * abs(to_y - y)
    rng.shuffle(moves)
    nodes = [name(x, y)]
    for dx, dy in moves:
        x, y = x + dx, y + dy
        nodes.append(name(x, y))
    return {
        "key": f"{rng.getrandbits(96):x}",
        "nodes": nodes,
        "seconds": [2 + rng.random() for _ in moves],
        "tags": [rng.choice(SHIFTS)],
    }


def site_map(rng):
    """The grid, without a hundredth of its edges."""
    cells = [(x, y) for x in range(SIDE) for y in range(SIDE)]
    return {
        "nodes": [{"name": name(x, y), "position": {"x": x, "y": y}} for x, y in cells],
        "edges": [
            {"from_node": name(x, y), "to_node": name(*to)}
            for x, y in cells
            for to in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
            if min(to) >= 0 and max(to) < SIDE and rng.random() > 0.01
        ],
    }
