"""QAGS-Japanese (Okada and Matsuzawa), and the English QAGS that it builds on."""
