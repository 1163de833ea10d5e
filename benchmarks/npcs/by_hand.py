"""The NPCs of this folder as a programmer would write them in Python, with no care for the last bit."""

import math

PATROL, ATTACK, CHASE, RAISE_ALARM, FLEE, INVESTIGATE = range(6)
QUIET = 0


class Sentry:
    __slots__ = ("current", "elapsed", "flee_below", "since_alarm", "speed", "weapon_range")

    def __init__(self):
        self.flee_below, self.weapon_range = 25.0, 12.0
        self.current, self.elapsed, self.since_alarm, self.speed = None, 0.0, math.inf, 0.0

    def decide(self, health, ammo, sees_player, distance, noise, dt):
        self.elapsed += dt
        self.since_alarm += dt
        if health < self.flee_below or (self.current == FLEE and health < 45):
            action = FLEE
        elif sees_player:
            if self.since_alarm > 30:
                action, self.since_alarm = RAISE_ALARM, 0.0
            elif ammo > 0 and distance <= self.weapon_range:
                action = ATTACK
            else:
                action = CHASE
        elif self.current == INVESTIGATE and self.elapsed < 3:
            action = INVESTIGATE
        elif noise != QUIET:
            action, self.speed = INVESTIGATE, 2.5
        else:
            action = PATROL
        if action != self.current:
            self.current, self.elapsed = action, 0.0
        return action


def medic(allies, heal_below=0.6):
    target, nearest = None, math.inf
    for ally in allies:
        if ally.hp < heal_below and ally.distance < nearest:
            target, nearest = ally, ally.distance
    return 0 if target is None else target.id


def archer(foes):
    target, highest = None, -math.inf
    for foe in foes:
        score = foe.hp / (1 + foe.distance)
        if score > highest:
            target, highest = foe, score
    return 0 if target is None else target.id
