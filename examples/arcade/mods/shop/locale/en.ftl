shop = Shop
purse = You have { $points } points.
price = { $points } points
paddle = A wider paddle
life = Another life
setting-price = Price of a paddle
