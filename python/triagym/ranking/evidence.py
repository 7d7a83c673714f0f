"""What the graph holds about a hypothesis: in words, and as a small picture."""

from dataclasses import dataclass
from itertools import pairwise

import networkx as nx
import numpy as np

from triagym.ranking.problem import Problem
from triagym.report.charts import COLOURS, INK, Chart, drawing, short

Fact = tuple[int, str, int]
_LONGEST_PATH, _FACTS_OF_AN_END, _MOST_CLAIMS, _MOST_DRAWN = 4, 2, 12, 12


@dataclass(frozen=True)
class Claim:
    fact: Fact
    indicators: dict[str, float]
    support: list[Fact]
    is_linked: bool
    """Whether the support is a chain from head to tail, and not only facts about each."""


class Evidence:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._network, graph = problem, nx.Graph(), problem.graph
        degrees = np.bincount(graph.edges[:, ::2].ravel(), minlength=len(graph.ids))
        self._network.add_nodes_from(range(len(graph.ids)))
        for head, relation, tail in graph.edges.tolist():
            # A chain through a hub, such as a common symptom, says little.
            cost = np.log(1 + degrees[head] * degrees[tail])
            self._network.add_edge(head, tail, fact=(head, graph.relations[relation], tail), weight=cost)

    def claims(self, hypothesis: int) -> list[Claim]:
        hypotheses = self._problem.hypotheses
        own, made = hypotheses.candidates, []
        for place in sorted(hypotheses.shares[[hypothesis]].indices)[:_MOST_CLAIMS]:
            head, tail = int(own.heads[place]), int(own.tails[place])
            chain = self._chain(head, tail)
            known = [
                each for end in (head, tail) for *_, each in list(self._network.edges(end, "fact"))[:_FACTS_OF_AN_END]
            ]
            fact = head, own.relations[place] or "is linked to", tail
            made.append(
                Claim(fact, own.indicators.iloc[place].to_dict(), chain or list(dict.fromkeys(known)), bool(chain))
            )
        return made

    def _chain(self, head: int, tail: int) -> list[Fact]:
        try:
            _, path = nx.bidirectional_dijkstra(self._network, head, tail)
        except nx.NetworkXNoPath:
            return []
        return [self._network.edges[step]["fact"] for step in pairwise(path)] if len(path) <= _LONGEST_PATH + 1 else []

    def _say(self, fact: Fact) -> str:
        names = self._problem.graph.names
        return f"{names[fact[0]]} {fact[1]} {names[fact[2]]}"

    def in_words(self, claim: Claim) -> dict[str, str]:
        facts = "; ".join(map(self._say, claim.support))
        graph = (
            f"Linked in the graph: {facts}."
            if claim.is_linked
            else f"No short link in the graph. Known: {facts or 'nothing'}."
        )
        indicators = ", ".join(f"{name} {value:g}" for name, value in claim.indicators.items())
        return {"claim": self._say(claim.fact), "indicators": indicators, "graph": graph}

    def picture(self, claims: list[Claim]) -> Chart:
        """Claims are dashed. Their support is added, chains first, while there is room."""
        shown = nx.Graph((*claim.fact[::2], {"fact": claim.fact, "is_claim": True}) for claim in claims)
        claimed = set(shown)
        for claim in sorted(claims, key=lambda each: (not each.is_linked, len(each.support))):
            if len(set(shown).union(*(fact[::2] for fact in claim.support))) <= _MOST_DRAWN:
                shown.add_edges_from(
                    (*fact[::2], {"fact": fact, "is_claim": False})
                    for fact in claim.support
                    if not shown.has_edge(*fact[::2])
                )
        places = nx.kamada_kawai_layout(shown) if nx.is_connected(shown) else nx.circular_layout(shown)
        with drawing(
            "", "; ".join(self._say(fact) for *_, fact in shown.edges(data="fact")), 1.9 + 0.14 * len(shown)
        ) as (axes, chart):
            for *_, edge in shown.edges(data=True):
                (head, relation, tail), colour = edge["fact"], COLOURS[1] if edge["is_claim"] else COLOURS[5]
                axes.plot(
                    *np.array([places[head], places[tail]]).T,
                    color=colour,
                    linestyle="--" if edge["is_claim"] else "-",
                    linewidth=1,
                )
                middle = (places[head] + places[tail]) / 2
                axes.annotate(
                    short(relation, 12),
                    tuple(middle),
                    color=colour,
                    size=6.5,
                    ha="center",
                    va="center",
                    bbox={"fc": "white", "ec": "none", "pad": 0.5},
                )
            for node, place in places.items():
                box = {"boxstyle": "round", "fc": "#fbe9df" if node in claimed else "#f1f5fa", "ec": INK, "lw": 0.4}
                axes.annotate(
                    short(self._problem.graph.names[node], 14),
                    tuple(place),
                    size=7.5,
                    ha="center",
                    va="center",
                    bbox=box,
                )
            axes.margins(0.14)
            axes.set_axis_off()
        return chart
