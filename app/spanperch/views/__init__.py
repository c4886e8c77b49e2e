"""Everything that needs Qt: the window, its pages, the figures and the PDF documents.

Build a view from `widgets` (labels that stay plain text, buttons, cards, tables), take its colours
from `theme`, and run anything slow through `background.BusyBar`. `launch` is the way in.
"""
