"""A second, naive planner, written from the manual, that the daemon must agree with.

It keeps no index and no cache: every answer comes from a scan of all episodes.
"""
