block-cat = cat
    .note = try `pet`
help = pet the cat
purrs = The cat purrs.
rolls = The cat rolls over.
bites = The cat bites you, gently.
pretends = The cat pretends not to know you.
