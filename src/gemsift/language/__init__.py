"""Tokens, function words, stems and languages."""
