"""Span ranking with graph attention over constituency trees (Jiang and Cohn 2022).

It is used through ``featcoref``, as the systems ``span`` and ``gat``. Nothing here is public. Its
stages are ``inputs``, ``encoder``, ``network``, ``training`` and ``onnx``; start at
``network.model``.

A *piece* is one of the encoder's subwords. A *token* is the unit that spans are made of: a piece in
the paper's presets, a word in ``frozen``.
"""
