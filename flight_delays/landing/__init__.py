"""Landing: a month's archive, fetched, verified and kept by checksum."""
