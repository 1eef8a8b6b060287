"""All that a checked lemma rests on: the language, its polynomial form, and the rules of inference."""
