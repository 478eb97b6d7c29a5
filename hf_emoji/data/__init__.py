"""From users' posts to a labelled, balanced data set, and reading one back."""
