title = Map
legend = Green enemies you can beat, and red ones you cannot.
setting-cell_size = Size of a cell
setting-corner = Corner
