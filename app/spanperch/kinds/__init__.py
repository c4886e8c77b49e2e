"""What the app does differently for each kind of bridge, without Qt.

Each module here is an interface, and each kind's package has a module of the same name for it.
"""
