"""What every other folder uses: errors, settings, shapes, words, safe writing and workers."""
