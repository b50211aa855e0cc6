"""The tabs in the middle of the window, and the views on them."""
