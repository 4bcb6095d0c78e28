"""One script for each implementation, which runs in that implementation's environment."""
