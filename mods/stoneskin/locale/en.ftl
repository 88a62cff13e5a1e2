item-salve = stoneskin salve
    .note = +10 defence for a while
