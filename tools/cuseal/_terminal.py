"""Text on its way to a terminal."""


def printable(text: str) -> str:
    """Spells out control characters, so that nothing from a file can drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
