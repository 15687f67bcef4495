"""The two engines that run bronze and silver: Sail in process, and Apache Spark."""
