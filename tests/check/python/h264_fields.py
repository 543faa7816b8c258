# An H.264 stream whose pictures are single fields, as broadcasters' are and x264's cannot be.
# SPDX-License-Identifier: LGPL-2.1-or-later

import re

COLUMNS, ROWS = 4, 2  # Macroblocks in a field
KEY_INTERVAL = 8


def golomb(*numbers):
    return "".join(f"{n + 1:b}".zfill(2 * (n + 1).bit_length() - 1) for n in numbers)


def pad(bits):
    return bits + "0" * (-len(bits) % 8)


def unit(header, bits):
    bits = pad(bits + "1")
    plain = int(bits, 2).to_bytes(len(bits) // 8, "big")
    return b"\0\0\0\1" + bytes([header]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", plain)


def field(frame, bottom):
    """An intra field of one grey, as uncompressed macroblocks."""
    number = frame % KEY_INTERVAL
    is_idr = number == 0 and not bottom
    bits = golomb(0, 7, 0) + f"{number:04b}1{bottom}" + (golomb(frame) if is_idr else "")
    bits += f"{2 * number + bottom:06b}" + ("00" if is_idr else "0") + golomb(0, 1)
    for _ in range(COLUMNS * ROWS):
        bits = pad(bits + golomb(25)) + f"{20 + 5 * frame:08b}" * 256 + "10000000" * 128
    return unit(0x65 if is_idr else 0x61, bits)


def make(count):
    main_profile = f"{77:08b}{0:08b}{30:08b}"
    sequence = main_profile + golomb(0, 0, 0, 2, 2) + "0" + golomb(COLUMNS - 1, ROWS - 1) + "00100"
    picture = golomb(0, 0) + "00" + golomb(0, 0, 0) + "000" + golomb(0, 0, 0) + "100"
    fields = (field(frame, bottom) for frame in range(count) for bottom in (0, 1))
    return unit(0x67, sequence) + unit(0x68, picture) + b"".join(fields)
