"""A weighed truck's runs in, deflections and load distribution out."""
