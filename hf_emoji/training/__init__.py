"""One training path for all four architectures."""
