"""Makes pygame's own example, aliens, moddable. Its sprites are used as they are installed."""

import sys
from pathlib import Path

import pygame
from pygame.examples import aliens as game
from pygame.sprite import Group, groupcollide, spritecollide

from modhost import Exposed, GameContext, SyncHost, expose_type
from modhost.pygame import Media, play

expose_type(game.Alien, fields={"facing": int}, readonly={"frame": int}, hooks=["update"])
expose_type(game.Player, hooks=["move"])
expose_type(game.Bomb, hooks=["update"])


def read_keys() -> tuple[int, bool]:
    if not pygame.display.get_init():
        return 0, False
    held = pygame.key.get_pressed()
    return held[pygame.K_RIGHT] - held[pygame.K_LEFT], held[pygame.K_SPACE]


class Aliens:
    """The game, which mods see as `mod.game`."""

    score: Exposed[int] = 0
    aliens: Exposed[Group]

    def attach(self, context: GameContext) -> None:
        self.sprites, self.aliens, self.shots, self.bombs = Group(), Group(), Group(), Group()
        own = {game.Alien: self.aliens, game.Shot: self.shots, game.Bomb: self.bombs}
        for cls in (*own, game.Player, game.Explosion):
            cls.containers = self.sprites, own.get(cls, self.sprites)
        self.random = game.random = context.random
        self.media, self.sound = Media(context.assets, Path(game.main_dir, "data")), context.sound
        self.keys = context.input("keys", read_keys)
        self.load_pictures()
        self.player = game.Player()
        context.assets.on_change.add(lambda _: self.load_pictures())
        context.on_tick(lambda dt: self.update() if dt else None)

    def load_pictures(self) -> None:
        image = self.media.image
        for cls, first in (game.Player, "player1.gif"), (game.Explosion, "explosion1.gif"):
            cls.images = [image(first), pygame.transform.flip(image(first), True, False)]
        game.Bomb.images, game.Shot.images = [image("bomb.gif")], [image("shot.gif")]
        game.Alien.images = [image(f"alien{n}.gif") for n in (1, 2, 3)]

    def update(self) -> None:
        self.sprites.update()
        (steer, is_firing), player = self.keys(), self.player
        player.move(steer)
        can_fire = player.alive() and not player.reloading and len(self.shots) < game.MAX_SHOTS
        if is_firing and can_fire:
            game.Shot(player.gunpos())
            self.media.play("car_door.wav", self.sound.volume)
        player.reloading = is_firing
        if self.random.randrange(game.ALIEN_ODDS + game.ALIEN_RELOAD) == 0:
            game.Alien()
        if self.aliens and self.random.randrange(game.BOMB_ODDS) == 0:
            game.Bomb(self.aliens.sprites()[-1])
        destroyed = list(groupcollide(self.aliens, self.shots, True, True))
        self.score += len(destroyed)
        if player.alive() and spritecollide(player, Group(self.aliens, self.bombs), True):
            player.kill()
            destroyed.append(player)
        for sprite in destroyed:
            game.Explosion(sprite)
            self.media.play("boom.wav", self.sound.volume)

    def serialize(self) -> object:
        return self.score, [[type(each).__name__, *each.rect] for each in self.sprites]

    def draw(self, screen: pygame.Surface) -> None:
        ground = self.media.image("background.gif")
        screen.blits((ground, (x, 0)) for x in range(0, screen.width, ground.width))
        self.sprites.draw(screen)
        screen.blit(pygame.Font(None, 22).render(f"{self.score} points", True, "white"), (10, 455))


if __name__ == "__main__":
    mods, record = Path(__file__).with_name("mods"), next(iter(sys.argv[1:]), None)
    with SyncHost(Aliens(), mods, watch=True, record=record) as host:
        play(host, host.game.draw, game.SCREENRECT.size, fps=40)
