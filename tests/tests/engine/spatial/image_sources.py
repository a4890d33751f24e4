"""Prints pyroomacoustics' first reflections in a box, for reflections.rs.

The arguments are JSON: the box's size, its six absorptions, a source and a microphone. Each line of
the output has a reflection's delay after the direct sound, its level against that sound in
decibels, and its offset from the microphone.
"""

import json
import sys

import numpy
import pyroomacoustics

RATE = 48_000
WALLS = ["west", "east", "south", "north", "floor", "ceiling"]

size, absorptions, source, microphone = map(json.loads, sys.argv[1:])
materials = pyroomacoustics.make_materials(**dict(zip(WALLS, absorptions, strict=True)))
room = pyroomacoustics.ShoeBox(size, fs=RATE, materials=materials, max_order=1)
room.add_source(source).add_microphone(microphone).compute_rir()
response = room.rir[0][0]
lead = pyroomacoustics.constants.get("frac_delay_length") // 2


def arrival(image):
    """Returns the time and the energy of the peak that an image makes in the response."""
    expected = lead + round(numpy.linalg.norm(image - microphone) / room.c * RATE)
    window = response[expected - 16 : expected + 17]
    return (expected - 16 + abs(window).argmax()) / RATE, (window**2).sum()


direct_time, direct_energy = arrival(numpy.array(source))
for image in room.sources[0].images.T[room.sources[0].orders == 1]:
    time, energy = arrival(image)
    print(time - direct_time, 10 * numpy.log10(energy / direct_energy), *(image - microphone))
