"""What words and test output mean. Each language is a file of data."""
