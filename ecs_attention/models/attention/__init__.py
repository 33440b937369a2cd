"""Where an agent looks next: by its attention map, by requests, and by what captures it."""
