"""Makes model files: data readers, one training job, and each kind's fitting."""
