"""Verto side by side with its peers. tools/bench runs this package."""
