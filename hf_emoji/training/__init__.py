"""One training path for every architecture."""
