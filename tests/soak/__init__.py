"""Campaigns that keep one daemon under a mixed load: the soak, and the search for races."""
