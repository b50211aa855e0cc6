"""The pages that say why the model predicts what it does."""
