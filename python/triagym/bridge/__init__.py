"""All that knows ML-Agents: its install and launch, the headless player, and the ONNX contract."""
