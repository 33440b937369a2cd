"""Files in and out. Other units and axes are converted here, once."""
