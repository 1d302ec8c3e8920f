"""What can be told of a checkpoint, for the manifest, the report and `inspect`."""
