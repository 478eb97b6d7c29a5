"""The Gradio app, for `hf-emoji demo` and the Space. One module for each tab."""
