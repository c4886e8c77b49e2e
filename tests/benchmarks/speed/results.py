"""What a row can report. Each kind of result is one Markdown table."""

from dataclasses import dataclass

GROWTH_ALLOWANCE = 1.2  # for the scatter of two timings


def duration(seconds):
    scale, unit = next(u for u in ((1, "s"), (1e-3, "ms"), (0, "µs")) if seconds >= u[0])
    return f"{_rounded(seconds / (scale or 1e-6))} {unit}"


def megabytes(size):
    return f"{_rounded(size / 1e6)} MB"


def _rounded(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _verdict(target, met):
    return f"{target}: {'met' if met else '**not met**'}" if target else ""


@dataclass(frozen=True)
class Race:
    """`target` is how many times faster ours should be; 0.1 allows ten times the peer's time."""

    HEADINGS = ("Input", "Through", "Spanperch", "Peer", "Times faster", "Target", "Answers")

    input: str
    through: str
    ours_s: float
    theirs_s: float
    target: float | None
    answers: str
    agree: bool

    @property
    def fast_enough(self):
        return self.theirs_s / self.ours_s >= (self.target or 0)

    @property
    def met(self):
        return self.fast_enough and self.agree

    def cells(self):
        return (
            self.input,
            self.through,
            duration(self.ours_s),
            duration(self.theirs_s),
            _rounded(self.theirs_s / self.ours_s),
            _verdict(self.target, self.fast_enough),
            self.answers if self.agree else f"**Wrong:** {self.answers}",
        )


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    peak_bytes: float


@dataclass(frozen=True)
class Growth:
    HEADINGS = ("Work", "Input grows", "Time", "Grows", "Peak memory", "Grows", "Target")

    work: str
    input_ratio: float
    usual: Cost
    large: Cost

    @property
    def ratios(self):
        return self.large.cpu_s / self.usual.cpu_s, self.large.peak_bytes / self.usual.peak_bytes

    @property
    def met(self):
        return max(self.ratios) <= GROWTH_ALLOWANCE * self.input_ratio

    def cells(self):
        return (
            self.work,
            f"{self.input_ratio:.1f}×",
            f"{duration(self.usual.cpu_s)} to {duration(self.large.cpu_s)}",
            f"{self.ratios[0]:.1f}×",
            f"{megabytes(self.usual.peak_bytes)} to {megabytes(self.large.peak_bytes)}",
            f"{self.ratios[1]:.1f}×",
            _verdict("No faster", self.met),
        )


@dataclass(frozen=True)
class Figure:
    """A measurement that has no peer."""

    HEADINGS = ("What", "Measured", "Target")

    what: str
    measured: str
    target: str = ""
    met: bool = True

    def cells(self):
        return self.what, self.measured, _verdict(self.target, self.met)


def table(results):
    headings = results[0].HEADINGS
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, *(r.cells() for r in results))]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])
