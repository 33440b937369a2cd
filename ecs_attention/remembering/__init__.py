"""Memory as users meet it: rule sets, plain records, and one memory with no world around it."""
