"""How often the detector is right: OpenSky's own arrivals, and the marts built with them."""
