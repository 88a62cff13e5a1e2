title = Map
legend = Green enemies you can beat, and red ones you cannot.
setting-cell_size = Size of a cell
setting-corner = Corner
    .top_left = Top left
    .top_right = Top right
    .bottom_left = Bottom left
    .bottom_right = Bottom right
