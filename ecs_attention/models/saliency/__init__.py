"""What stands out in a view, and which place wins attention."""
