"""From posts to ranked emojis, with PyTorch or with an exported model."""
