"""What an artifact is, and the files in which export hands it to everything else."""
