"""The factual consistency checker: claim extraction, evidence retrieval, verification and calibration."""
