"""What a row of the benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measure of cuvee and of its peer. The ratio is how many times better cuvee is."""

    work: str
    unit: str
    ours: float
    peer: float
    target: float | None  # The least ratio that passes. Without one, the figure only informs.
    more_is_better: bool = False

    @property
    def ratio(self) -> float:
        return self.ours / self.peer if self.more_is_better else self.peer / self.ours

    @property
    def falls_short(self) -> bool:
        return self.target is not None and self.ratio < self.target

    def __str__(self) -> str:
        ours, peer = (f"{rounded(amount)} {self.unit}" for amount in (self.ours, self.peer))
        target = "" if self.target is None else f"{self.target:,g}"
        verdict = "SHORT" if self.falls_short else "ok" if target else ""
        return line(self.work, ours, peer, rounded(self.ratio), target, verdict)


def line(work: str, ours: str, peer: str, ratio: str, target: str, verdict: str = "") -> str:
    return f"{work:58} {ours:>12} {peer:>12} {ratio:>7} {target:>7}  {verdict}".rstrip()


def rounded(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
