"""What a message advises, as the command's option and as the window's field."""

from spanperch_core.errors import Phrase

RATE = Phrase("--rate in Hz", "a Rate")
TIME_UNIT = Phrase("--time-unit (s, ms, us, ns, min, h, d)", "a Time unit")
TIME_COLUMN = Phrase("--time-column", "Time column")
SCALE = Phrase("give --scale in m/s² a volt or count", "type the m/s² in one unit under Unit")
GAPS = Phrase("--missing-as-gaps", "“Unreadable cells are gaps”")
CHANNELS = Phrase("--channels", "the tick boxes")
UNIT = Phrase(
    "give --unit (g, mg, m/s2, ...) or --scale, and --channels if only some are wanted",
    "choose a Unit, and untick what is not acceleration",
)
