"""The study's expensive steps. Each is a pure function that returns a frame, so `Run.compute_cached` can store it."""
