"""The data types of the core spec and of the extension registry."""
