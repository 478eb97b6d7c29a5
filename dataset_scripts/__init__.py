"""One short recipe per corpus."""
