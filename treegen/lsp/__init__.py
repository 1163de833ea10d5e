"""The language server. server.py speaks the protocol, and the other modules work in spans and names."""
