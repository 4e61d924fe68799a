"""Where answers come from, in the order in which they are asked: phrasebook, cache, student, LLM, template."""
