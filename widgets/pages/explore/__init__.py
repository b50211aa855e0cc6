"""The views of the Explore page, for images, sequences and autoencoders."""
