"""Reading files, column types, examples and the store of uploads."""
