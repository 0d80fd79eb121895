"""libFuzzer campaigns on the frame handler and on the file readers."""
