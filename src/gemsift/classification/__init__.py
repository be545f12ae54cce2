"""Classifiers, and the choice among them."""
