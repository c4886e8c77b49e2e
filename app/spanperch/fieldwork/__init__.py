"""A day on site: the crew's orders, missions, and beginning a visit. No Qt."""
