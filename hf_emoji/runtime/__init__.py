"""From posts to ranked emojis. Nothing here imports torch or transformers."""
