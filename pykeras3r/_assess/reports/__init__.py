"""Reports, which are data frames, and their plots."""
