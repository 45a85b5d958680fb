"""Paths and local trees, written out for people. Features hash the same things in bulk."""

from collections.abc import Callable, Sequence

Name = Callable[[int], str]


def _to_root(node: int, parents: Sequence[int]) -> list[int]:
    nodes = []
    while node >= 0:
        nodes.append(node)
        node = parents[node]
    return nodes


def route(source: int, target: int, parents: Sequence[int]) -> tuple[list[int], int, list[int]]:
    """The nodes climbed, the lowest common ancestor (-1 across trees), and the nodes descended."""
    up, down, top = _to_root(source, parents), _to_root(target, parents), -1
    while up and down and up[-1] == down[-1]:
        top = up.pop()
        down.pop()
    return up, top, down[::-1]


def node_path(source: int, target: int, parents: Sequence[int], name: Name) -> str:
    """The names of the nodes passed: ``PRP↑NP↑VP↑S↓NP``. Two trees meet at ``*``."""
    up, top, down = route(source, target, parents)
    summit = name(top) if top >= 0 else "*"
    return "".join([*(name(n) + "↑" for n in up), summit, *("↓" + name(n) for n in down)])


def arc_path(source: int, target: int, governors: Sequence[int], relation: Name) -> str:
    """The relations passed: ``↑obj↓nsubj``."""
    up, _, down = route(source, target, governors)
    return "".join([*("↑" + relation(n) for n in up), *("↓" + relation(n) for n in down)])


def local_tree(node: int, below: Sequence[int], name: Name) -> str:
    """A node with its children or dependents: ``NP→DT NN``."""
    if not below:
        return name(node)
    return name(node) + "→" + " ".join(map(name, below))
