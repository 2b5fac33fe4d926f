"""Lessons, simulated data and lineups."""
