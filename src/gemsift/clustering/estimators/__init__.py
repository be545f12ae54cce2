"""The clustering methods as scikit-learn estimators. Each wraps a plain function of its own module."""
