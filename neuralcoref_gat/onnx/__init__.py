"""Exporting a ``span`` model to ONNX, and running it without PyTorch."""
