"""Run an artifact over the frames, and score its detections."""
