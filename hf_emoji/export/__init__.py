"""Models in formats that other programs read: ONNX, and emoji vectors for word2vec."""
