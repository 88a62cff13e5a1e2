"""Makes pygame's own example, aliens, moddable. Its sprites are used as they are installed."""

import logging
import sys
from pathlib import Path

import pygame
from pygame.examples import aliens as game
from pygame.sprite import Group, groupcollide, spritecollide

from modhost import Exposed, GameContext, SyncHost, expose_type
from modhost.pygame import Media, Overlay

expose_type(game.Alien, fields={"facing": int}, readonly={"frame": int}, hooks=["update"])
expose_type(game.Player, hooks=["move"])
expose_type(game.Bomb, hooks=["update"])
PICTURES = {
    game.Player: ["player1"] * 2,
    game.Explosion: ["explosion1"] * 2,
    game.Bomb: ["bomb"],
    game.Shot: ["shot"],
    game.Alien: ["alien1", "alien2", "alien3"],
}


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
        for cls in PICTURES:
            own = {game.Alien: [self.aliens], game.Shot: [self.shots], game.Bomb: [self.bombs]}
            cls.containers = self.sprites, *own.get(cls, ())
        self.random = game.random = context.random
        self.media = Media(context.assets, Path(game.main_dir, "data"))
        self.sound = context.sound
        self.keys = context.input("keys", read_keys)
        self.load_pictures()
        self.player = game.Player()
        context.assets.on_change.add(lambda _: self.load_pictures())
        context.on_tick(self.update)

    def load_pictures(self) -> None:
        for cls, names in PICTURES.items():
            cls.images = [self.media.image(f"{name}.gif") for name in names]
        game.Player.images[1] = pygame.transform.flip(game.Player.images[0], True, False)

    def update(self, dt: float) -> None:
        self.sprites.update()
        steer, is_firing = self.keys()
        self.player.move(steer)
        if (
            is_firing
            and not self.player.reloading
            and self.player.alive()
            and len(self.shots) < game.MAX_SHOTS
        ):
            game.Shot(self.player.gunpos())
            self.media.play("car_door.wav", self.sound.volume)
        self.player.reloading = is_firing
        if self.random.randrange(game.ALIEN_ODDS + game.ALIEN_RELOAD) == 0:
            game.Alien()
        if self.aliens and self.random.randrange(game.BOMB_ODDS) == 0:
            game.Bomb(self.aliens.sprites()[-1])
        destroyed = list(groupcollide(self.aliens, self.shots, True, True))
        self.score += len(destroyed)
        if self.player.alive() and spritecollide(self.player, Group(self.aliens, self.bombs), True):
            self.player.kill()
            destroyed.append(self.player)
        for sprite in destroyed:
            game.Explosion(sprite)
            self.media.play("boom.wav", self.sound.volume)

    def serialize(self) -> object:
        """Return what a replay is compared by."""
        return self.score, [[type(each).__name__, *each.rect] for each in self.sprites]

    def draw(self, screen: pygame.Surface) -> None:
        ground = self.media.image("background.gif")
        screen.blits((ground, (x, 0)) for x in range(0, screen.width, ground.width))
        self.sprites.draw(screen)
        screen.blit(pygame.Font(None, 22).render(f"{self.score} points", True, "white"), (10, 455))


def play(record: str | None = None) -> None:
    pygame.init()
    screen, clock = pygame.display.set_mode(game.SCREENRECT.size), pygame.Clock()
    with SyncHost(Aliens(), Path(__file__).with_name("mods"), watch=True, record=record) as host:
        overlay = Overlay(host)
        while not any(not overlay.handle(e) and e.type == pygame.QUIT for e in pygame.event.get()):
            host.tick(1 / 40)
            host.game.draw(screen)
            overlay.draw(screen)
            pygame.display.flip()
            clock.tick(40)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    play(*sys.argv[1:])
