block-night = night
nightfall = Night falls. Enemies doze.
sunrise = The sun rises.
ambush = You catch it napping: half damage.
dawn = Dawn in { $steps } steps
dusk = Dusk in { $steps } steps
snore = z Z
