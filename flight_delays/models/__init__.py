"""The delay model: split in time, train, calibrate, score."""
