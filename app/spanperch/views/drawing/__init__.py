"""The diagrams and charts, drawn once with QPainter for the window, the picture and the PDF."""
