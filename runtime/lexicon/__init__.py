"""Other languages to weighted English words: spotting them (`cues_kernel`), and reading them (`language`)."""
