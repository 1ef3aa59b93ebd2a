"""The picture's colours. Left and right are blue and orange, which colour-blind eyes also tell apart."""

Colour = tuple[int, int, int]

BLACK = (0, 0, 0)
WHITE = (255, 255, 255)
BACKGROUND = (12, 16, 24)
CARD = (24, 32, 44)
FLOOR = (40, 48, 62)  # added to the card's colour
LINE = (52, 64, 84)
MUTED = (152, 165, 186)
TEXT = (236, 240, 248)

LEFT = (64, 176, 255)
RIGHT = (255, 148, 64)
TRUNK = (214, 222, 236)
SERVO = (86, 94, 112)
GLASS = (30, 36, 50)
OBJECT = (120, 214, 150)
MAT = (176, 104, 200)
TABLE = (104, 118, 142)

GOOD = (84, 220, 150)
WARNING = (255, 216, 84)
BAD = (255, 92, 104)
ZMP = (196, 148, 255)
CAPTURE = (96, 232, 232)


def mix(start: Colour, end: Colour, share: float) -> Colour:
    return (
        int(start[0] + (end[0] - start[0]) * share),
        int(start[1] + (end[1] - start[1]) * share),
        int(start[2] + (end[2] - start[2]) * share),
    )


def side_colour(name: str) -> Colour:
    """For the name of a limb or of a person's joint."""
    side, _, _ = name.lower().partition("_")
    return {"left": LEFT, "right": RIGHT}.get(side, TRUNK)
