"""Building PyTorch extensions: their flags, their modules and their setup.py."""
