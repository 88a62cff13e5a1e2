"""Fights: their order of events, their arithmetic, enemy kinds, specials and combat scripts."""
