shield-note = +12 defence
