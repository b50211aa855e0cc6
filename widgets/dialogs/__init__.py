"""Windows of their own: the gallery, the preview of data, and small questions."""
