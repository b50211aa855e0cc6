"""Controls, layouts, text and the theme, which every other widget is made of."""
