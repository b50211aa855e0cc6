"""The views of photos, and of the pretrained network that they pass through."""
