"""The theorem's definitions, evaluated: F, G, B_data and the dual matrix. No rule is here."""
