"""Text as numbers: counts, weights, LSI, encoders and the neighbour graph."""
