"""Why a model of a table predicts what it does, told in the columns of the user."""
