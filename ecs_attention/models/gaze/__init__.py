"""Where eyes, head, torso and feet turn, and when lids close."""
