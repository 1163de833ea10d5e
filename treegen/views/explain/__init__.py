"""Why a brain decides as it does in one situation, and what would change its mind."""

from treegen.views.explain.pairs import set_pairs
from treegen.views.explain.report import explanation
from treegen.views.explain.situation import Situation

__all__ = ["Situation", "explanation", "set_pairs"]
