"""The Judge tab: a network's mistakes, and the inputs that it relies on."""
