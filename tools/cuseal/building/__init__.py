"""The drivers of the kit's recipe: for a file, a string, a notebook's cell and a wheel."""
