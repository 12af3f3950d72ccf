"""Ask a language model, within a budget, and never pay for a reply twice. See docs/llm.md."""
