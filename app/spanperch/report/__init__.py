"""What a report says, as plain text and tables, and its CSV and JSON forms. No Qt.

The PDF lays the same tables out in `views.pdf`, and the result page shows them too.
"""
