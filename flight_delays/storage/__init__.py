"""Object storage: S3 and Azure behind the few path operations that the lake needs."""
