"""Working memory for coding agents."""

__version__ = "0.7.0"
