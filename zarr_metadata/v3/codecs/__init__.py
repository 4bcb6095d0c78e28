"""The codecs of the core spec and of the extension registry."""
