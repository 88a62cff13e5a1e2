"""The rules of a brick-breaking game, and the hooks that it offers to mods."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from modhost import Exposed, GameContext, Hookable, LiveCollection, expose, hookspec

WIDTH: Final = 640
HEIGHT: Final = 480
ROWS: Final = ("#b48ead", "#5e81ac", "#81a1c1", "#88c0d0", "#a3be8c")
SPEED: Final = 330
WHITE: Final = "#eceff4"


class PaddleHooks:
    """The hooks of the paddle."""

    @hookspec
    def on_hit(self, paddle: Paddle, ball: Ball) -> None:
        """The ball bounced off the paddle."""


class BrickHooks:
    """The hooks of a brick."""

    @hookspec
    async def on_break(self, brick: Brick) -> None:
        """The brick was hit. It flashes, and is removed when every hook is done."""


@expose
@dataclass(eq=False)
class Box:
    """A rectangle around the point x, y."""

    x: float
    y: float
    width: float
    height: float
    colour: str = WHITE

    def touches(self, other: Box) -> bool:
        return (
            2 * abs(self.x - other.x) < self.width + other.width
            and 2 * abs(self.y - other.y) < self.height + other.height
        )


class Paddle(Box, Hookable[PaddleHooks]):
    """The player's paddle."""


class Brick(Box, Hookable[BrickHooks]):
    """One brick of the wall."""

    broken: Exposed[bool] = False


class Ball(Box):
    """A ball in play."""

    def __init__(self, x: float, y: float, angle: float) -> None:
        super().__init__(x, y, 12, 12)
        self.aim(angle)

    @expose
    def aim(self, angle: float) -> None:
        """Launch the ball, this many degrees to the right of straight up."""
        self.dx = SPEED * math.sin(math.radians(angle))
        self.dy = -SPEED * math.cos(math.radians(angle))


class Breakout:
    """The game, which mods see as `mod.game`."""

    paddle: Final[Exposed[Paddle]]
    balls: Final[Exposed[LiveCollection[Ball]]]
    bricks: Final[Exposed[LiveCollection[Brick]]]
    score: Exposed[int] = 0
    lives: Exposed[int] = 3

    def __init__(self, read_stick: Callable[[], float] | None = None) -> None:
        """`read_stick` returns from -1 (left) to 1 (right). With none, the game plays itself."""
        self._read_stick = read_stick or self._autopilot
        self.paddle = Paddle(WIDTH / 2, HEIGHT - 30, 96, 12)
        self.balls = LiveCollection()
        self.bricks = LiveCollection()

    def attach(self, context: GameContext) -> None:
        self._stick = context.input("stick", self._read_stick)
        context.on_tick(self.update)

    def serialize(self) -> object:
        """Return what a replay is compared by."""
        boxes = (self.paddle, *self.balls, *self.bricks)
        return {"score": self.score, "lives": self.lives, "boxes": [(b.x, b.y) for b in boxes]}

    @expose
    def launch(self, angle: float) -> Ball:
        """Add a ball just above the paddle."""
        ball = Ball(self.paddle.x, self.paddle.y - 14, angle)
        self.balls.add(ball)
        return ball

    @expose
    def smash(self, brick: Brick) -> None:
        """Break a brick, as a ball does."""
        if not brick.broken:
            brick.broken = True
            self.score += 10
            brick.hooks.on_break(brick)  # type: ignore[unused-coroutine]  # Play goes on meanwhile.
            brick.dispose()  # This takes effect when those hooks are done.

    def update(self, dt: float) -> None:
        """Advance `dt` seconds."""
        reach, steer = self.paddle.width / 2, self._stick()
        self.paddle.x = min(max(self.paddle.x + 480 * steer * dt, reach), WIDTH - reach)
        for brick in self.bricks:
            if brick.disposed:
                self.bricks.discard(brick)
        if not self.bricks:
            self._build_wall()
        if self.lives and not self.balls:
            self.launch(20)
        for ball in self.balls if dt else ():  # The game is paused with a dt of 0.
            self._fly(ball, dt)

    def _autopilot(self) -> float:
        lowest = max(self.balls, key=lambda ball: ball.y, default=self.paddle)
        return min(max((lowest.x - self.paddle.x) / 20, -1), 1)

    def _build_wall(self) -> None:
        for row, colour in enumerate(ROWS):
            for x in range(50, WIDTH, 60):
                self.bricks.add(Brick(x, 76 + 26 * row, 56, 22, colour))

    def _fly(self, ball: Ball, dt: float) -> None:
        ball.x += ball.dx * dt
        ball.y += ball.dy * dt
        if not 0 < ball.x < WIDTH:
            ball.dx = math.copysign(ball.dx, -ball.x)
        if ball.y < 0:
            ball.dy = abs(ball.dy)
        elif ball.y > HEIGHT:
            self.balls.discard(ball)
            if not self.balls:
                self.lives -= 1
        elif ball.dy > 0 and ball.touches(self.paddle):
            ball.aim(110 * (ball.x - self.paddle.x) / self.paddle.width)
            self.paddle.hooks.on_hit(self.paddle, ball)
        elif brick := next((b for b in self.bricks if not b.broken and ball.touches(b)), None):
            ball.dy = -ball.dy
            self.smash(brick)
