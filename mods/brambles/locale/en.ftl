block-brambles = brambles
cost = -{ $hp } hp
cut = You cut the brambles down.
scratch = The brambles scratch: -{ $hp } hp.
