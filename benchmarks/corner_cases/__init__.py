"""The inputs and the contenders of corners.py."""
