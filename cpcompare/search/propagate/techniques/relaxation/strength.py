"""How much effort the relaxation gets, by what it has shown. A pause is a multiple of the work before it."""

from typing import NamedTuple


class Strength(NamedTuple):
    cut_pause: float  # after a round of cuts that has gained, as a multiple of the usual one
    node_share: int  # the solves at the nodes earn one part in so many of the other effort
    dive_length: float  # as a multiple of the usual length of a run. One that is cut short was all in vain.
    tree_length: float
    first_pause: float  # after a run that has gained nothing
    longest_pause: float


WEAK = Strength(cut_pause=7, node_share=128, dive_length=0.2, tree_length=0.2, first_pause=80, longest_pause=80)
FAIR = Strength(cut_pause=1, node_share=32, dive_length=1, tree_length=1, first_pause=1, longest_pause=40)
STRONG = Strength(cut_pause=0.3, node_share=32, dive_length=5, tree_length=1, first_pause=0.3, longest_pause=2)
