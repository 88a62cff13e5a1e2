"""Breakout in a plain pygame loop. The lines that add mods to it are marked."""

import argparse
import contextlib
import itertools
import logging
import sys
from pathlib import Path

import pygame
from breakout import HEIGHT, WHITE, WIDTH, Breakout

from modhost import SyncHost
from modhost.pygame import Overlay

STEP = 1 / 60
HOME = Path(sys.executable if getattr(sys, "frozen", False) else __file__).parent  # mods


def keyboard() -> float:
    keys = pygame.key.get_pressed()
    return keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]


def draw(screen: pygame.Surface, font: pygame.font.Font, game: Breakout) -> None:
    screen.fill("#1d212b")
    flashing = [brick for brick in game.bricks if brick.broken]
    for box in (*game.bricks, game.paddle, *game.balls):
        rect = (box.x - box.width / 2, box.y - box.height / 2, box.width, box.height)
        pygame.draw.rect(screen, WHITE if box in flashing else box.colour, rect, border_radius=4)
    lives = f"LIVES {game.lives}" if game.lives else "GAME OVER"
    screen.blit(font.render(f"SCORE {game.score}     {lives}", True, WHITE), (22, 20))
    label = font.render("Tab: mods    F1: console", True, "#8892a6")
    screen.blit(label, label.get_rect(topright=(WIDTH - 22, 20)))


def play(demo_seconds: float | None, record: Path | None) -> None:
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Breakout")
    screen = pygame.display.set_mode((WIDTH, HEIGHT), pygame.RESIZABLE)
    field = pygame.Surface((WIDTH, HEIGHT))
    font, clock = pygame.font.Font(None, 26), pygame.time.Clock()
    game = Breakout(None if demo_seconds else keyboard)

    logging.basicConfig(level=logging.INFO, format="%(message)s")  # mods
    with SyncHost(game, HOME / "mods", watch=True, record=record) as host:  # mods
        overlay = Overlay(host)  # mods
        for _ in range(round(demo_seconds / STEP)) if demo_seconds else itertools.count():
            events = [event for event in pygame.event.get() if not overlay.handle(event)]  # mods
            if host.quit_requested or any(event.type == pygame.QUIT for event in events):
                break
            host.tick(0 if overlay.has_keyboard else STEP)  # mods
            draw(field, font, game)
            place = field.get_rect().fit(screen.get_rect())
            screen.fill("black")
            screen.blit(pygame.transform.smoothscale(field, place.size), place)
            overlay.draw(screen)  # mods
            pygame.display.flip()
            clock.tick(0 if demo_seconds else 1 / STEP)
    print(f"Score: {game.score}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Breakout with mods. Steer with the arrow keys.")
    parser.add_argument("--demo", type=float, metavar="SECONDS", help="play itself, at top speed")
    parser.add_argument("--record", type=Path, metavar="FILE", help="record, for modhost replay")
    options = parser.parse_args()
    with contextlib.suppress(KeyboardInterrupt):
        play(options.demo, options.record)
