"""From one v2 node to the v3 document under which the same chunks give the same values."""
