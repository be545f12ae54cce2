"""Measures of how good some groups are, against known labels or by their own shape."""
