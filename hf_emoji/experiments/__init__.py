"""Both papers' experiments, through the product's own build, train and evaluate."""
