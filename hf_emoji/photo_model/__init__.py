"""How emoji-fusion-en is put together on first use."""
