"""Names, terms and examples for groups."""
