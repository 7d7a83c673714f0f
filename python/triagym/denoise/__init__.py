"""CT denoising with an agent for each pixel."""
