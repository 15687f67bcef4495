"""Storage: Delta tables behind one manifest, with one writer and any number of readers."""
