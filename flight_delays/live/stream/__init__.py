"""From Kafka to the lake and the live database, with Spark Structured Streaming."""
