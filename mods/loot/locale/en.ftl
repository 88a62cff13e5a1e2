item-snack = snack
    .note = +25 hp
eaten = You eat the snack: +25 hp.
dropped = It drops a snack.
