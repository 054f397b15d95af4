"""Parses and replays a folder of records with sgfmill.

`sgfmill_replay.py FOLDER` prints the seconds, the moves played and the stones left on the boards.
With `--each` first, it prints the moves and the stones of each record instead.
"""

import sys
import time
from pathlib import Path

from sgfmill import boards, sgf, sgf_properties


def replay(path):
    """Plays the main line up to the first move on an occupied point."""
    game = sgf.Sgf_game.from_bytes(path.read_bytes())
    board, moves = boards.Board(game.get_size()), 0
    for node in game.main_sequence_iter():
        if node.has_setup_stones():
            board.apply_setup(*node.get_setup_stones())
        color, value = node.get_raw_move()
        if color is None:
            continue
        # Two of Debian's records have a line break inside a move.
        point = sgf_properties.interpret_go_point(value.translate(None, b"\r\n"), board.side)
        if point is not None:
            if board.get(*point) is not None:
                break
            board.play(*point, color)
        moves += 1
    return moves, len(board.list_occupied_points())


def main():
    start = time.perf_counter()
    counts = [replay(path) for path in sorted(Path(sys.argv[-1]).iterdir())]
    if sys.argv[1] == "--each":
        for moves, stones in counts:
            print(moves, stones)
    else:
        print(time.perf_counter() - start, *map(sum, zip(*counts)))


main()
