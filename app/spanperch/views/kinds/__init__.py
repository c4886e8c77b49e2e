"""What the window and the PDF do differently for each kind of bridge, laid out as `kinds` is."""
