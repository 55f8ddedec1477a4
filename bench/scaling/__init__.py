"""How each call scales with cores: measured on those at hand, and modelled beyond them."""
